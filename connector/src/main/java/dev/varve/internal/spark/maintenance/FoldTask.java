package dev.varve.internal.spark.maintenance;

import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.parquet.DataFileWriter;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.maintenance.FoldPlan;
import dev.varve.internal.maintenance.RewritePolicy;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.types.Field;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/** Writes the overlaid columns of one fragment as a data file or as one overlay, and its deleted positions as one bitmap. */
record FoldTask(Fragment fragment, RewritePolicy policy) implements RewriteTask {
    @Override
    public Output run(ReadContext reading, WriteContext writing, StartedFiles outputs) throws IOException {
        FoldPlan plan = new FoldPlan(fragment, reading.schema(), policy);
        List<Field> columns = plan.columns();
        List<DataFile> data = fragment.files().data();
        List<DeletionFile> deletions = fragment.files().deletions();
        List<Overlay> overlays;
        Map<Integer, ColumnStats> stats = new HashMap<>();
        try (OpenFragment open = new OpenFragment(reading, fragment)) {
            if (!columns.isEmpty()) {
                ParquetOutput.Written written = copy(
                        open,
                        columns,
                        outputs.parquet(
                                columns, IntStream.range(0, columns.size()).toArray()));
                data = plan.dataFilesWith(written.file());
                stats.putAll(written.stats());
            }
            overlays = mergeOverlays(open, plan.overlayColumns(), outputs);
            if (deletions.size() > 1) {
                deletions = List.of(outputs.deletions(open.deleted()));
            }
        }
        FragmentFiles files = new FragmentFiles(data, overlays, deletions);
        return new Output(
                List.of(), files, stats, files.minus(fragment.files()).paths().toList());
    }

    /** Copies the live rows. A deleted row is written as NULLs, so that the other rows keep their positions. */
    private ParquetOutput.Written copy(OpenFragment open, List<Field> columns, DataFileWriter file) throws IOException {
        FragmentRows rows = new FragmentRows(open, columns);
        rows.select(open.live());
        while (rows.next()) {
            Jobs.stopIfKilled();
            ColumnarBatch batch = rows.batch();
            for (int from = 0, to = 1; from < batch.numRows(); from = to++) {
                while (to < batch.numRows() && rows.position(to) == rows.position(to - 1) + 1) {
                    to++;
                }
                padTo(file, rows.position(from));
                file.write(batch, from, to);
            }
        }
        padTo(file, fragment.rows());
        return file.finish(false, null);
    }

    /** Copies these columns of each live row in which one of them is overlaid. The list is empty if there is no such row. */
    private List<Overlay> mergeOverlays(OpenFragment open, List<Field> columns, StartedFiles outputs)
            throws IOException {
        List<Overlay> merged = columns.stream()
                .flatMap(column -> fragment.files().overlaysOf(column.id()).stream())
                .distinct()
                .toList();
        open.ahead().coverage(merged);
        RoaringBitmap positions = RoaringBitmap.andNot(
                RoaringBitmap.or(merged.stream().map(open::coverage).iterator()), open.deleted());
        if (positions.isEmpty()) {
            return List.of();
        }

        DataFileWriter file = outputs.parquet(
                        columns, IntStream.range(0, columns.size()).toArray())
                .withoutSearchIndex();
        FragmentRows rows = new FragmentRows(open, columns);
        rows.select(positions);
        while (rows.next()) {
            Jobs.stopIfKilled();
            file.write(rows.batch(), 0, rows.rows());
        }
        ParquetOutput.Written written = file.finish(false, positions);
        return List.of(new Overlay(written.file(), Objects.requireNonNull(written.coverage()), file.rows()));
    }

    private static void padTo(DataFileWriter file, int position) throws IOException {
        while (file.rows() < position) {
            file.write(null);
        }
    }
}
