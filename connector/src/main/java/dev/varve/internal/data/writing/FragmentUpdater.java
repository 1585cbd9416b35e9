package dev.varve.internal.data.writing;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.spark.catalyst.RowComparer;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/** Applies one task's updates to one fragment. They must come in order of position. */
final class FragmentUpdater implements AutoCloseable {
    private static final int CHUNK_ROWS = 1 << 16;
    private static final int CHUNK_BYTES = 16 << 20;

    private final WriteContext context;
    private final UpdatedCells rules;
    private final NewRows newRows;
    private final OpenFragment fragment;
    private final OverlayWriter overlayWriter;
    private final BitSet placementColumns;
    private final RoaringBitmapWriter<RoaringBitmap> touched =
            RoaringBitmapWriter.writer().get();
    private final RoaringBitmap moved = new RoaringBitmap();
    private final RoaringBitmap unchanged = new RoaringBitmap();
    private final List<UnsafeRow> chunk = new ArrayList<>();
    private RoaringBitmap chunkPositions = new RoaringBitmap();
    private long chunkBytes;
    private int lastPosition = -1;

    FragmentUpdater(
            ReadContext reading, UpdatedCells rules, StartedFiles outputs, NewRows newRows, TargetFragment target)
            throws IOException {
        context = outputs.context();
        this.rules = rules;
        this.newRows = newRows;
        fragment = new OpenFragment(reading, target.fragment());
        overlayWriter = new OverlayWriter(context, outputs, fragment);
        placementColumns = PlacementColumns.of(
                context.structure(), context.key(), List.of(context.structure().spec(target.specId())));
        overlayWriter.expect(rules.clauses());
    }

    long fragmentId() {
        return fragment.fragment().id();
    }

    /** {@code clause} is the number of the row's clause, which matters only in a narrowed plan. */
    void update(int position, int clause, InternalRow row) throws IOException {
        if (position <= lastPosition) {
            throw new IllegalStateException(
                    "Spark delivered position " + position + " of fragment " + fragmentId() + " after " + lastPosition);
        }
        lastPosition = position;
        touched.add(position);
        if (rules.isNarrow()) {
            store(position, row, rules.clauses().get(clause));
            return;
        }
        UnsafeRow copy = newRows.pack(row).copy();
        chunk.add(copy);
        chunkPositions.add(position);
        chunkBytes += copy.getSizeInBytes();
        if (chunk.size() == CHUNK_ROWS || chunkBytes > CHUNK_BYTES) {
            compareChunk();
        }
    }

    EditedRows.Updated finish() throws IOException {
        compareChunk();
        FragmentChange change = overlayWriter.finish(rules.marksUnchanged() ? unchanged : new RoaringBitmap());
        RoaringBitmap all = touched.get();
        return new EditedRows.Updated(
                change,
                all,
                moved,
                all.getLongCardinality() - (rules.marksUnchanged() ? 0 : unchanged.getLongCardinality()));
    }

    @Override
    public void close() {
        fragment.close();
    }

    private void store(int position, InternalRow row, BitSet changed) throws IOException {
        if (changed.isEmpty()) {
            unchanged.add(position);
        } else {
            overlayWriter.write(position, row, changed);
        }
    }

    /** Reads the stored rows at the chunk's positions, to find out which cells differ and which rows must move. */
    private void compareChunk() throws IOException {
        if (chunk.isEmpty()) {
            return;
        }
        List<Field> compared =
                rules.compared().stream().mapToObj(context.columns()::get).toList();
        FragmentRows stored = new FragmentRows(
                fragment,
                Stream.concat(compared.stream(), newRows.lineage().stream().map(MetadataField::field))
                        .toList());
        UnsafeProjection pack = UnsafeProjection.create(SparkTypes.stored(compared));
        RowComparer comparer = new RowComparer(
                SparkTypes.stored(context.columns()), rules.compared().stream().toArray());
        List<BitSet> changes = new ArrayList<>();
        stored.select(chunkPositions);
        while (stored.next()) {
            ColumnarBatch batch = stored.batch();
            ColumnarBatch lineage = new ColumnarBatch(
                    IntStream.range(compared.size(), batch.numCols())
                            .mapToObj(batch::column)
                            .toArray(ColumnVector[]::new),
                    batch.numRows());
            for (int i = 0; i < batch.numRows(); i++) {
                UnsafeRow row = chunk.get(changes.size());
                BitSet changed = comparer.changed(row, pack.apply(batch.getRow(i)));
                changes.add(changed);
                if (changed.intersects(placementColumns)) {
                    newRows.move(row, lineage.getRow(i));
                    moved.add(stored.position(i));
                }
            }
        }
        overlayWriter.expect(changes.stream()
                .filter(changed -> !changed.intersects(placementColumns))
                .distinct()
                .toList());
        int[] positions = chunkPositions.toArray();
        for (int i = 0; i < positions.length; i++) {
            if (!moved.contains(positions[i])) {
                store(positions[i], chunk.get(i), changes.get(i));
            }
        }
        chunk.clear();
        chunkPositions = new RoaringBitmap();
        chunkBytes = 0;
    }
}
