package dev.varve.internal.data.writing;

import dev.varve.internal.data.fragments.OpenFragment;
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
 * Writes one statement's new cells for one fragment, in order of position. Columns that change in the same rows share a
 * file, and a file that turns out to cover every live row becomes a data file.
 */
public final class OverlayWriter {
    private final WriteContext context;
    private final StartedFiles outputs;
    private final OpenFragment fragment;
    private final List<DataFile> dataFiles = new ArrayList<>();
    private final List<Overlay> overlays = new ArrayList<>();
    private final Map<Integer, ColumnStats> stats = new HashMap<>();
    private List<Group> groups = new ArrayList<>();

    public OverlayWriter(WriteContext context, StartedFiles outputs, OpenFragment fragment) {
        this.context = context;
        this.outputs = outputs;
        this.fragment = fragment;
    }

    /** Must hear of each set of changed columns before a row has it. Hearing of many at once saves files. */
    public void expect(Collection<BitSet> changes) throws IOException {
        for (BitSet changed : changes) {
            BitSet unseen = (BitSet) changed.clone();
            List<Group> refined = new ArrayList<>();
            for (Group group : groups) {
                BitSet outside = (BitSet) group.columns.clone();
                outside.andNot(changed);
                unseen.andNot(group.columns);
                if (outside.isEmpty() || outside.equals(group.columns)) {
                    refined.add(group);
                } else {
                    group.finish();
                    BitSet inside = (BitSet) group.columns.clone();
                    inside.and(changed);
                    refined.addAll(List.of(new Group(inside), new Group(outside)));
                }
            }
            if (!unseen.isEmpty()) {
                refined.add(new Group(unseen));
            }
            groups = refined;
        }
    }

    public void write(int position, InternalRow row, BitSet changed) throws IOException {
        for (int i = 0; i < groups.size(); i++) {
            if (groups.get(i).columns.intersects(changed)) {
                groups.get(i).write(position, row);
            }
        }
    }

    /** Ends the files. Rows in {@code unchanged} are recorded as updated with no new cell. */
    public FragmentChange finish(RoaringBitmap unchanged) throws IOException {
        for (Group group : groups) {
            group.finish();
        }
        if (!unchanged.isEmpty()) {
            overlays.add(outputs.overlayWithoutColumns(unchanged));
        }
        return new FragmentChange(fragment.fragment().id(), new FragmentFiles(dataFiles, overlays, List.of()), stats);
    }

    private final class Group {
        private final BitSet columns;
        private final RoaringBitmapWriter<RoaringBitmap> coverage =
                RoaringBitmapWriter.writer().get();
        private @Nullable ParquetOutput file;
        /** Whether row {@code i} of the file is position {@code i} so far, with NULLs in the places of deleted rows. */
        private boolean gapless = true;

        Group(BitSet columns) {
            this.columns = columns;
        }

        public void write(int position, InternalRow row) throws IOException {
            if (file == null) {
                file = outputs.parquet(
                        columns.stream().mapToObj(context.columns()::get).toList(),
                        columns.stream().toArray());
            }
            file.shareMemoryAmong(groups.size());
            padTo(file, position);
            file.write(row);
            coverage.add(position);
        }

        public void finish() throws IOException {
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

        private void padTo(ParquetOutput out, int position) throws IOException {
            gapless = gapless && (out.rows() == position || fragment.deleted().contains((long) out.rows(), position));
            while (gapless && out.rows() < position) {
                coverage.add(out.rows());
                out.write(null);
            }
        }
    }
}
