package dev.varve.internal.data.writing;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.parquet.DataFileWriter;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.spark.catalyst.RowSorter;
import dev.varve.internal.types.Field;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/** Copies the cells of files that statements wrote into overlays of a compaction's outputs. */
final class RelocatedOverlays {
    private final ReadContext context;
    private final StartedFiles started;
    private final RowLocations locations;
    private final Map<Integer, List<Overlay>> overlays = new HashMap<>();
    private final Map<Integer, Map<Integer, ColumnStats>> stats = new HashMap<>();

    RelocatedOverlays(ReadContext context, StartedFiles started, RowLocations locations) {
        this.context = context;
        this.started = started;
        this.locations = locations;
    }

    /** The overlays that were written for the output with this index. */
    List<Overlay> of(int output) {
        return overlays.getOrDefault(output, List.of());
    }

    Map<Integer, ColumnStats> statsOf(int output) {
        return stats.getOrDefault(output, Map.of());
    }

    /** Copies the cells at some positions of a fragment that has only one file. Dropped columns are left out. */
    void write(Fragment ofOneFile, RoaringBitmap positions) throws IOException {
        DataFile file = ofOneFile.files().valueFiles().findFirst().orElseThrow();
        List<Field> columns = context.schema().fields().stream()
                .filter(column -> file.fields().contains(column.id()))
                .toList();
        Map<Integer, RoaringBitmap> coverage = new TreeMap<>(locations.of(positions));
        if (columns.isEmpty()) {
            for (Map.Entry<Integer, RoaringBitmap> output : coverage.entrySet()) {
                add(output.getKey(), started.overlayWithoutColumns(output.getValue()), file);
            }
            return;
        }

        try (RowSorter sorter = new RowSorter(List.of(DataTypes.LongType), SparkTypes.stored(columns))) {
            sortByLocation(ofOneFile, columns, positions, sorter);
            Iterator<InternalRow> sorted = sorter.sorted();
            for (Map.Entry<Integer, RoaringBitmap> output : coverage.entrySet()) {
                DataFileWriter parquet = started.parquet(
                                columns, IntStream.range(0, columns.size()).toArray())
                        .withoutSearchIndex();
                for (int left = output.getValue().getCardinality(); left > 0; left--) {
                    parquet.write(sorted.next());
                }
                ParquetOutput.Written written = parquet.finish(true, output.getValue());
                add(
                        output.getKey(),
                        new Overlay(written.file(), Objects.requireNonNull(written.coverage()), parquet.rows()),
                        file);
                Map<Integer, ColumnStats> known = stats.computeIfAbsent(output.getKey(), unused -> new HashMap<>());
                written.stats().forEach((field, values) -> known.merge(field, values, ColumnStats::widen));
            }
        }
    }

    private void sortByLocation(Fragment fragment, List<Field> columns, RoaringBitmap positions, RowSorter sorter) {
        try (OpenFragment open = new OpenFragment(context, fragment)) {
            FragmentRows rows = new FragmentRows(open, columns);
            rows.select(positions);
            while (rows.next()) {
                ColumnarBatch batch = rows.batch();
                for (int row = 0; row < batch.numRows(); row++) {
                    sorter.add(
                            new GenericInternalRow(new Object[] {locations.of(rows.position(row))}), batch.getRow(row));
                }
            }
        }
    }

    private void add(int output, Overlay overlay, DataFile original) {
        overlays.computeIfAbsent(output, unused -> new ArrayList<>())
                .addAll(new FragmentFiles(List.of(), List.of(overlay), List.of())
                        .inheriting(original.dataVersion())
                        .overlays());
    }
}
