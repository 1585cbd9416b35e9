package dev.varve.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.EntryStats;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.types.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RewritePlannerTest {
    private static final int MB = 1 << 20;
    private static final TableDefinition SORTED = TestTable.definition();

    @TempDir
    Path folder;

    private TestTable table;
    private RewritePolicy policy = RewritePolicy.EVERYTHING;

    @BeforeEach
    void create() {
        table = TestTable.at(folder).create();
    }

    /** Appends fragments of one day, each given as {@code first-last:megabytes}, with a {@code ?} if it is uncertified. */
    private void append(String fragments) {
        table.commit(new Append(Arrays.stream(fragments.split(" "))
                .map(text -> {
                    long[] numbers = Arrays.stream(text.split("[-:?]"))
                            .mapToLong(Long::parseLong)
                            .toArray();
                    NewFragment model = TestTable.newFragment(
                            new FragmentPlacement(0, List.of(Value.of(0)), new TimeRange(numbers[0], numbers[1]), null),
                            TestTable.ROWS,
                            false);
                    DataFile file = DataFile.plain(
                            model.file().path(),
                            numbers[2] * MB,
                            new ByteRange(0, 0, 0),
                            model.file().fields(),
                            DataFile.INHERITED,
                            false);
                    return new NewFragment(
                            model.placement(),
                            true,
                            model.rows(),
                            file,
                            text.endsWith("?") ? null : model.certificate(),
                            model.stats());
                })
                .toList()));
    }

    private List<RewriteGroup> groups() {
        return RewritePlanner.plan(table.latest().definition(), table.live(), policy, live -> false);
    }

    private String plan() {
        return groups().stream()
                .map(group -> group.fragments().stream()
                        .map(live -> "" + live.fragment().id())
                        .sorted()
                        .collect(Collectors.joining("+", group.kind() == RewriteGroup.Kind.FOLD ? "fold " : "", "")))
                .collect(Collectors.joining(" "));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0-9:1                                      | ''
            0-9:1 10-19:1 20-29:1                      | 0+1+2
            0-9:200 9-19:200                           | ''
            0-9:200 8-19:200 30-39:200                 | 0+1
            0-50:200 1-2:200 40-41:200 60-61:200       | 0+1+2
            0-9:1 10-19:200 20-29:1                    | ''
            0-9:100 10-19:100 20-29:100 30-39:100      | 0+1 2+3
            0-9:200 10-19:200?                         | 1
            0-9:200 5-19:200? 30-39:200                | 0+1
            5-9:200 5-5:200                            | ''
            """)
    void choosesNeighboursThatAreSmallAndFragmentsThatOverlapOrAreUncertified(String fragments, String expected) {
        append(fragments);

        assertThat(plan()).isEqualTo(expected);
    }

    @Test
    void withoutAnOrderSmallFragmentsJoinAcrossLargeOnes() {
        append("0-9:1 0-9:200? 0-9:1");
        table.commit(table.alter(editor -> editor.setProperty("sort-order", "none")));

        assertThat(plan()).isEqualTo("0+2");
    }

    @Test
    void changesMustPileUpBeforeTheyAreWorthARewrite() {
        append("0-9:200 10-19:200 20-29:200 30-39:200");
        table.commit(table.update(0, TestTable.B, 1));
        table.commit(table.delete(1, 1));
        assertThat(plan()).isEmpty();

        table.commit(table.update(0, TestTable.B, 2));
        table.commit(table.delete(1, 2));
        table.commit(table.update(2, TestTable.B, IntStream.range(0, 5).toArray()));
        table.commit(table.delete(3, IntStream.range(0, 10).toArray()));

        assertThat(plan()).isEqualTo("fold 0 fold 1 fold 2 3");
    }

    @Test
    void certifiedInputsAreMergedAndOnlyTheOthersSorted() {
        append("0-900:200 1-901:200 2-902:200?");

        CompactionPlan plan = CompactionPlan.of(SORTED, groups().get(0));

        assertThat(plan.tasks()).hasSize(3).allSatisfy(task -> {
            assertThat(task.runs()).hasSize(2);
            assertThat(task.unsorted())
                    .extracting(split -> split.fragment().id())
                    .containsExactly(2L);
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    SCHEDULED    | 0-99:200 5-6:1                              | ''
    SCHEDULED    | 0-99:200 5-6:1 7-90:2                       | 1+2
    SCHEDULED    | 0-99:200 5-6:10 7-90:10                     | 0+1+2
    SCHEDULED    | 0-9:200 10-19:200 20-29:200 1-28:30         | ''
    SCHEDULED    | 0-9:200 10-19:200 20-29:200 1-28:60         | 0+1+2+3
    SCHEDULED    | 0-99:200 5-6:1?                             | 1
    AFTER_COMMIT | 0-0:1 1-1:1 2-2:1 3-3:1 4-4:1               | ''
    AFTER_COMMIT | 0-9:6 0-0:1 1-1:1 2-2:1 3-3:1 4-4:1 5-5:1   | 1+2+3+4+5+6
    AFTER_COMMIT | 0-9:600? 10-19:200?                         | 1
    """)
    void smallFragmentsAreMergedAmongThemselvesUntilALargeOneIsWorthRewriting(
            RewritePolicy tiered, String fragments, String expected) {
        append(fragments);
        policy = tiered;

        assertThat(plan()).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5, 1000})
    void mergingAfterEachCommitKeepsFilesFewAndRewritesEachByteFewTimes(int spread) {
        Random random = new Random(spread);
        List<LiveFragment> partition = new ArrayList<>();
        long written = 0;
        long rewritten = 0;
        for (int commit = 0; commit < 2000; commit++) {
            long bytes = 10_000L * (1 + random.nextInt(spread));
            partition.add(ofSize(bytes));
            written += bytes;

            List<LiveFragment> merged = RewritePolicy.AFTER_COMMIT.choose(
                    List.of(), partition.stream().map(List::of).toList(), Long.MAX_VALUE);
            long mergedBytes = merged.stream()
                    .mapToLong(live -> live.fragment().files().valueBytes())
                    .sum();
            if (partition.removeAll(merged)) {
                partition.add(ofSize(mergedBytes));
            }
            rewritten += mergedBytes;
            assertThat(partition).hasSizeLessThanOrEqualTo(24);
        }
        assertThat(rewritten).isBetween(2 * written, 5 * written);
    }

    private static LiveFragment ofSize(long bytes) {
        DataFile file = DataFile.plain("data/file", bytes, new ByteRange(0, 0, 0), List.of(1), 0, false);
        NewFragment fragment = new NewFragment(TestTable.placement(0), true, 1, file, null, Map.of());
        return new FragmentWithChanges(
                FragmentEntry.added(fragment, Stamp.inherited(null)), EntryStats.NONE, List.of());
    }
}
