package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads columns of a fragment at selected positions, batch by batch. The columns may include metadata columns. */
public final class FragmentRows implements SelectedRows {
    private final OpenFragment fragment;
    private final List<Field> stored = new ArrayList<>();
    /** For each output column, its index in {@code stored}, or -1 if it is only computed. */
    private final int[] sources;

    private final Map<Integer, MetadataColumnValues> computed = new HashMap<>();
    private boolean readsUpdateVersions;
    private final ReadBudget budget;
    private final WritableColumnVector[] vectors;
    /** Null until the first batch is read, so that a reader that waits for its turn takes little memory. */
    private @Nullable StoredColumns columns;

    private long pagesOfEarlierReaders;
    /** The selected positions in the current segment. {@code remaining} holds those in later segments. */
    private RoaringBitmap segment = new RoaringBitmap();

    private RoaringBitmap remaining = new RoaringBitmap();
    private int[] positions = new int[0];
    private int rows;

    public FragmentRows(OpenFragment fragment, List<Field> fields) {
        this(fragment, fields, fragment.context().budget());
    }

    FragmentRows(OpenFragment fragment, List<Field> fields, ReadBudget share) {
        this.fragment = fragment;
        budget = share.forColumns(fields, fragment.fragment().rows());
        sources = new int[fields.size()];
        for (int i = 0; i < sources.length; i++) {
            Field field = fields.get(i);
            Optional<MetadataField> metadata = MetadataField.withId(field.id());
            Integer insertColumn = fragment.context().insertColumn();
            if (metadata.isEmpty()) {
                sources[i] = addStoredColumn(field);
            } else if (metadata.get() == MetadataField.INSERT_TIME && insertColumn != null) {
                sources[i] = addStoredColumn(fragment.context().schema().field(insertColumn));
            } else {
                sources[i] = fragment.fragment().lineage().spilled().contains(field.id()) ? addStoredColumn(field) : -1;
                computed.put(i, new MetadataColumnValues(fragment, metadata.get(), budget.batchRows()));
                readsUpdateVersions |= metadata.get() == MetadataField.UPDATED_AT_VERSION;
            }
        }

        vectors = new WritableColumnVector[sources.length];
    }

    /** Selects the positions to read, and starts to fetch them. All that were selected before must have been read. */
    public void select(RoaringBitmap selected) {
        if (!selected.isEmpty()) {
            expectFooters();
            fragment.ahead().indexes(stored, Filter.all(), selected.first(), selected.last() + 1);
            fragment.ahead().pages(stored, List.of(selected));
        }
        selectExpected(selected);
    }

    @Override
    public void selectExpected(RoaringBitmap selected) {
        remaining = selected;
    }

    void expectFooters() {
        fragment.ahead().footers(stored);
        if (readsUpdateVersions) {
            fragment.ahead().coverage(fragment.fragment().files().overlays());
        }
    }

    /** The columns that are read from files. */
    List<Field> storedColumns() {
        return stored;
    }

    @Override
    public boolean next() {
        if (columns == null) {
            if (remaining.isEmpty()) {
                return false;
            }
            columns = new StoredColumns(fragment, stored, budget);
        } else if (columns.isWasteful()) {
            // Vectors never shrink, so replace the readers if earlier rows have made their vectors too large.
            segment.remove(0L, positions[rows - 1] + 1L);
            remaining = RoaringBitmap.or(segment, remaining);
            pagesOfEarlierReaders += columns.pagesRead();
            columns = new StoredColumns(fragment, stored, budget);
        }
        if (!columns.hasNext()) {
            if (remaining.isEmpty()) {
                return false;
            }
            RoaringBitmap range = RoaringBitmap.bitmapOfRange(remaining.first(), segmentEnd(remaining.first()));
            segment = RoaringBitmap.and(remaining, range);
            remaining = RoaringBitmap.andNot(remaining, range);
            columns.select(segment);
        }

        WritableColumnVector[] read = columns.next();
        positions = columns.positions();
        rows = columns.rows();
        for (int i = 0; i < vectors.length; i++) {
            MetadataColumnValues metadata = computed.get(i);
            vectors[i] = metadata == null
                    ? read[sources[i]]
                    : metadata.at(positions, rows, sources[i] < 0 ? null : read[sources[i]]);
        }
        return true;
    }

    public int rows() {
        return rows;
    }

    public int position(int row) {
        return positions[row];
    }

    @Override
    public ColumnarBatch batch() {
        return new ColumnarBatch(vectors, rows);
    }

    public WritableColumnVector column(int index) {
        return vectors[index];
    }

    @Override
    public long heldBytes() {
        return columns == null ? 0 : columns.heldBytes();
    }

    int segmentEnd(int start) {
        return fragment.segmentEnd(start, stored.stream().map(Field::id).toList());
    }

    /**
     * Adds to {@code counts} the pages that were read, and counts the other pages of the positions {@code [from, to)}
     * as skipped.
     */
    void countPages(int from, int to, ReadCounts counts) {
        StoredColumns readers =
                columns == null ? new StoredColumns(fragment, stored, budget.forColumns(stored, 1)) : columns;
        long read = pagesOfEarlierReaders + readers.pagesRead();
        counts.addPages(read, Math.max(0, readers.pagesWithin(from, to) - read));
    }

    private int addStoredColumn(Field field) {
        for (int i = 0; i < stored.size(); i++) {
            if (stored.get(i).id() == field.id() && Objects.equals(stored.get(i).part(), field.part())) {
                return i;
            }
        }
        stored.add(field);
        return stored.size() - 1;
    }
}
