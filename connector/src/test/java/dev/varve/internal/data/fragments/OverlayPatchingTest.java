package dev.varve.internal.data.fragments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.TestFiles;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.roaringbitmap.RoaringBitmap;

/** Reads a fragment that has overlays and deletion files. */
class OverlayPatchingTest {
    private static final Map<String, String> SMALL_PAGES = Map.of("page-row-limit", "50", "row-group-size", "8 KB");

    /** The files of a fragment with the columns (long, string), to which each step adds the next version. */
    private static final class History implements AutoCloseable {
        private final TestFiles table = new TestFiles(SMALL_PAGES, Kind.LONG, Kind.STRING);
        private final StartedFiles started = new StartedFiles(table.context());
        private final int rows;
        private FragmentFiles files = new FragmentFiles(List.of(), List.of(), List.of());
        private long version;

        History(List<List<Object>> inserted) throws IOException {
            rows = inserted.size();
            rewrite(inserted, 0, 1);
        }

        void rewrite(List<List<Object>> values, int... columns) throws IOException {
            add(new FragmentFiles(List.of(table.write(values, columns, null).file()), List.of(), List.of()));
        }

        void update(RoaringBitmap positions, List<List<Object>> values, int... columns) throws IOException {
            ParquetOutput.Written written = table.write(values, columns, positions);
            add(new Overlay(written.file(), written.coverage(), values.size()));
        }

        void updateNoColumn(int... positions) throws IOException {
            add(started.overlayWithoutColumns(RoaringBitmap.bitmapOf(positions)));
        }

        void delete(RoaringBitmap positions) {
            add(new FragmentFiles(List.of(), List.of(), List.of(started.deletions(positions))));
        }

        List<List<Object>> read(ReadBudget budget) {
            return read(budget, SplitReader.Steering.NONE);
        }

        List<List<Object>> read(ReadBudget budget, SplitReader.Steering direction) {
            WriteContext writing = table.context();
            ReadContext context = new ReadContext(writing.files(), new Schema(0, writing.columns()), null, budget);
            Fragment fragment = new Fragment(1, rows, files, new RowLineage(0, 1, 1, 0, List.of()));
            List<List<Object>> found = new ArrayList<>();
            try (Batches batches = ConcatenatedBatches.of(
                    context, List.of(Split.whole(fragment)), writing.columns(), new ReadCounts(), direction)) {
                while (batches.next()) {
                    found.addAll(TestFiles.rowsOf(batches.batch()));
                }
            }
            return found;
        }

        private void add(Overlay overlay) {
            add(new FragmentFiles(List.of(), List.of(overlay), List.of()));
        }

        private void add(FragmentFiles newer) {
            files = files.plus(newer.inheriting(++version));
        }

        @Override
        public void close() {
            table.close();
        }
    }

    @Example
    void theNewestCellWinsEvenIfItIsNull() throws IOException {
        try (History history = new History(List.of(row(0L, "a"), row(1L, "b"), row(null, null), row(3L, "d")))) {
            history.update(RoaringBitmap.bitmapOf(1, 2, 3), List.of(row(11L, "B"), row(12L, "C"), row(13L, "D")), 0, 1);
            history.update(RoaringBitmap.bitmapOf(1), List.of(row(null, null)), 0);
            history.update(RoaringBitmap.bitmapOf(2), List.of(row(null, "newest")), 1);
            history.updateNoColumn(0, 1);
            history.delete(RoaringBitmap.bitmapOf(3));

            assertThat(history.read(ReadBudget.DEFAULT))
                    .containsExactly(row(0L, "a"), row(null, "B"), row(12L, "newest"));
        }
    }

    @Example
    void aNewerDataFileHidesOlderOverlaysOfItsColumnsOnly() throws IOException {
        try (History history = new History(List.of(row(0L, "a"), row(1L, "b")))) {
            history.update(RoaringBitmap.bitmapOf(0), List.of(row(10L, "A")), 0, 1);
            history.rewrite(List.of(row(20L, null), row(21L, null)), 0);
            history.update(RoaringBitmap.bitmapOf(1), List.of(row(31L, null)), 0);

            assertThat(history.read(ReadBudget.DEFAULT)).containsExactly(row(20L, "A"), row(31L, "b"));
        }
    }

    @Property(seed = "1", tries = 25)
    void readsWhatTheSameChangesLeaveInAList(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        int count = 1 + random.nextInt(1500);
        List<List<Object>> expected = randomRows(random, count);
        RoaringBitmap live = RoaringBitmap.bitmapOfRange(0, count);
        try (History history = new History(expected)) {
            for (int step = 0; step < 6; step++) {
                int oneIn = List.of(2, 10, 200).get(random.nextInt(3));
                RoaringBitmap positions = RoaringBitmap.bitmapOf(
                        live.stream().filter(i -> random.nextInt(oneIn) == 0).toArray());
                if (positions.isEmpty()) {
                    continue;
                }
                if (random.nextInt(4) == 0) {
                    history.delete(positions);
                    live.andNot(positions);
                    continue;
                }
                int[] columns = random.nextBoolean() ? new int[] {0, 1} : new int[] {random.nextInt(2)};
                List<List<Object>> values = randomRows(random, positions.getCardinality());
                history.update(positions, values, columns);
                for (int i = 0; i < values.size(); i++) {
                    for (int column : columns) {
                        expected.get(positions.select(i))
                                .set(column, values.get(i).get(column));
                    }
                }
            }
            // Under the small budget, an overlay's cells do not fit in one buffer.
            ReadBudget small = new ReadBudget(1 + random.nextInt(200), 4 << 10, 1 << 10, 1 << 20);
            for (ReadBudget budget : List.of(ReadBudget.DEFAULT, small)) {
                List<List<Object>> inOrder =
                        new ArrayList<>(live.stream().mapToObj(expected::get).toList());
                assertThat(history.read(budget)).isEqualTo(inOrder);
                Collections.reverse(inOrder);
                assertThat(history.read(budget, SplitReader.Steering.REVERSE)).isEqualTo(inOrder);
            }
        }
    }

    private static List<List<Object>> randomRows(Random random, int count) {
        return Stream.generate(() -> row(
                        random.nextInt(4) == 0 ? null : random.nextLong(),
                        random.nextInt(4) == 0 ? null : "x".repeat(random.nextInt(200)) + random.nextInt()))
                .limit(count)
                .toList();
    }

    private static List<Object> row(Long number, String text) {
        return Arrays.asList(number, text);
    }
}
