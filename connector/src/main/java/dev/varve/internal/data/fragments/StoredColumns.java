package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorSizes;
import dev.varve.internal.data.parquet.BatchCutter;
import dev.varve.internal.data.parquet.ColumnReader;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads top-level columns of a fragment and applies their overlays. The columns may be in different data files, and
 * each batch has the same rows from all of them.
 */
final class StoredColumns {
    private record Source(ColumnReader reader, List<Integer> targets) {}

    private final List<Source> sources = new ArrayList<>();
    private final Map<Integer, OverlaidColumn> overlaid = new LinkedHashMap<>();
    private final List<Field> fields;
    private final ReadBudget budget;
    private final WritableColumnVector[] base;
    private final BatchCutter cutter;
    private final VectorSizes sizes = new VectorSizes();
    private boolean watchingVectors;
    private int rows;

    /** The data files share the budget. The overlays share a second budget of the same size. */
    StoredColumns(OpenFragment fragment, List<Field> fields, ReadBudget budget) {
        this.fields = fields;
        this.budget = budget;
        FragmentFiles files = fragment.fragment().files();
        long overlaidColumns = fields.stream()
                .filter(field -> !files.overlaysOf(field.id()).isEmpty())
                .count();
        base = new WritableColumnVector[fields.size()];
        Map<DataFile, List<Integer>> byFile = new LinkedHashMap<>();
        for (int i = 0; i < base.length; i++) {
            Field field = fields.get(i);
            Optional<DataFile> file = files.base(field.id());
            if (file.isPresent()) {
                byFile.computeIfAbsent(file.get(), unused -> new ArrayList<>()).add(i);
            } else {
                base[i] = SparkTypes.vector(field.type(), budget.batchRows());
                base[i].putNulls(0, budget.batchRows());
            }
            List<Overlay> overlays = files.overlaysOf(field.id());
            if (!overlays.isEmpty()) {
                overlaid.put(
                        i,
                        new OverlaidColumn(
                                fragment,
                                field,
                                overlays,
                                budget.withBatchBytes(budget.batchBytes() / overlaidColumns)));
            }
        }
        byFile.forEach((file, targets) -> sources.add(new Source(
                fragment.data(file).read(targets.stream().map(fields::get).toList(), budget), targets)));
        cutter = new BatchCutter(sources.stream().map(Source::reader).toList(), fields, budget);
    }

    void select(RoaringBitmap positions) {
        cutter.select(positions);
        overlaid.values().forEach(column -> column.select(positions));
    }

    boolean hasNext() {
        return cutter.hasNext();
    }

    /** Reads the values at as many of the next selected positions as fit the budget. */
    WritableColumnVector[] next() {
        int[] positions = cutter.positions();
        rows = cutter.propose();
        for (OverlaidColumn column : overlaid.values()) {
            rows = column.prepare(positions, rows);
        }
        cutter.take(rows);

        for (Source source : sources) {
            WritableColumnVector[] decoded = source.reader().next(rows);
            for (int i = 0; i < source.targets().size(); i++) {
                base[source.targets().get(i)] = decoded[i];
            }
        }
        WritableColumnVector[] merged = base.clone();
        overlaid.forEach((i, column) -> merged[i] = column.apply(base[i], positions, rows));
        measureVectors();
        return merged;
    }

    int rows() {
        return rows;
    }

    /** An array whose first {@link #rows} entries are the positions of the last batch. */
    int[] positions() {
        return cutter.positions();
    }

    /** Whether earlier rows have made the vectors so large that new readers would take far less memory. */
    boolean isWasteful() {
        return sizes.isWasteful(budget)
                || sources.stream().anyMatch(source -> source.reader().isWasteful(budget));
    }

    long heldBytes() {
        return budget.batchRows() * ReadBudget.minRowBytes(fields)
                + sizes.heldBytes()
                + sources.stream()
                        .mapToLong(source -> source.reader().heldBytes())
                        .sum()
                + ReadBudget.HEAP_PER_BYTE
                        * overlaid.values().stream()
                                .mapToLong(OverlaidColumn::bufferBytes)
                                .sum();
    }

    long pagesRead() {
        return sources.stream().mapToLong(source -> source.reader().pagesRead()).sum();
    }

    long pagesWithin(int from, int to) {
        return sources.stream()
                .mapToLong(source -> source.reader().pagesWithin(from, to))
                .sum();
    }

    private void measureVectors() {
        if (!watchingVectors) {
            watchingVectors = true;
            for (int i = 0; i < base.length; i++) {
                sizes.watch(fields.get(i).type(), base[i]);
            }
            overlaid.forEach((i, column) -> sizes.watch(fields.get(i).type(), column.merged()));
        }
        sizes.measure();
    }
}
