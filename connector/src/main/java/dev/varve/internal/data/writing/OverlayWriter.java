package dev.varve.internal.data.writing;

import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.parquet.DataFileWriter;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/**
 * Writes the cells that one statement updates in one fragment. Rows must arrive in order of position. Columns that
 * change in the same rows share a file. A file that covers every live row becomes a data file, and any other file
 * becomes an overlay.
 */
public final class OverlayWriter {
    private final WriteContext context;
    private final StartedFiles startedFiles;
    private final OpenFragment fragment;
    private final List<DataFile> dataFiles = new ArrayList<>();
    private final List<Overlay> overlays = new ArrayList<>();
    private final Map<Integer, ColumnStats> stats = new HashMap<>();
    private List<ColumnGroup> groups = new ArrayList<>();

    public OverlayWriter(WriteContext context, StartedFiles startedFiles, OpenFragment fragment) {
        this.context = context;
        this.startedFiles = startedFiles;
        this.fragment = fragment;
    }

    /**
     * Announces sets of changed columns. The caller must announce a set before it writes a row with that set. A new set
     * can split a group of columns, which ends the group's file, so announcing many sets at once gives fewer files.
     */
    public void expect(Collection<BitSet> changes) throws IOException {
        for (BitSet changed : changes) {
            BitSet ungrouped = (BitSet) changed.clone();
            List<ColumnGroup> newGroups = new ArrayList<>();
            for (ColumnGroup group : groups) {
                BitSet outside = (BitSet) group.columns.clone();
                outside.andNot(changed);
                ungrouped.andNot(group.columns);
                if (outside.isEmpty() || outside.equals(group.columns)) {
                    newGroups.add(group);
                } else {
                    group.finish();
                    BitSet inside = (BitSet) group.columns.clone();
                    inside.and(changed);
                    newGroups.addAll(List.of(new ColumnGroup(inside), new ColumnGroup(outside)));
                }
            }
            if (!ungrouped.isEmpty()) {
                newGroups.add(new ColumnGroup(ungrouped));
            }
            groups = newGroups;
        }
    }

    public void write(int position, InternalRow row, BitSet changed) throws IOException {
        for (int i = 0; i < groups.size(); i++) {
            if (groups.get(i).columns.intersects(changed)) {
                groups.get(i).write(position, row);
            }
        }
    }

    /**
     * Finishes the files. The rows in {@code unchanged} are recorded as updated, although none of their cells changed.
     */
    public FragmentChange finish(RoaringBitmap unchanged) throws IOException {
        for (ColumnGroup group : groups) {
            group.finish();
        }
        if (!unchanged.isEmpty()) {
            overlays.add(startedFiles.overlayWithoutColumns(unchanged));
        }
        return new FragmentChange(fragment.fragment().id(), new FragmentFiles(dataFiles, overlays, List.of()), stats);
    }

    /** Columns that change in the same rows, and the file that they share. */
    private final class ColumnGroup {
        private final BitSet columns;
        private final RoaringBitmapWriter<RoaringBitmap> coverage =
                RoaringBitmapWriter.writer().get();
        private @Nullable DataFileWriter file;
        /**
         * Whether every row of the file so far is at the same position as in the fragment. The positions of deleted
         * rows are filled with NULLs to keep this true.
         */
        private boolean gapless = true;

        ColumnGroup(BitSet columns) {
            this.columns = columns;
        }

        void write(int position, InternalRow row) throws IOException {
            if (file == null) {
                file = startedFiles.parquet(
                        columns.stream().mapToObj(context.columns()::get).toList(),
                        columns.stream().toArray());
            }
            file.shareMemoryAmong(groups.size());
            padTo(file, position);
            file.write(row);
            coverage.add(position);
        }

        void finish() throws IOException {
            if (file == null) {
                return;
            }
            padTo(file, fragment.fragment().rows());
            ParquetOutput.Written written = file.finish(true, gapless ? null : coverage.get());
            if (written.coverage() == null) {
                dataFiles.add(written.file());
            } else {
                overlays.add(new Overlay(written.file(), written.coverage(), file.rows()));
            }
            written.stats().forEach((field, values) -> stats.merge(field, values, ColumnStats::widen));
        }

        private void padTo(DataFileWriter out, int position) throws IOException {
            gapless = gapless && (out.rows() == position || fragment.deleted().contains((long) out.rows(), position));
            if (!gapless) {
                out.withoutSearchIndex();
            }
            while (gapless && out.rows() < position) {
                coverage.add(out.rows());
                out.write(null);
            }
        }
    }
}
