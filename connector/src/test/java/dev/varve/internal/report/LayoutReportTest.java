package dev.varve.internal.report;

import static dev.varve.internal.commit.TestTable.DAY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Value;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LayoutReportTest {
    private static final long HOUR = DAY / 24;

    @TempDir
    Path folder;

    private TestTable table;

    @BeforeEach
    void openTable() {
        table = TestTable.at(folder);
    }

    @Test
    void eachTraitIsCountedAndDrawnOnItsOwnFragments() {
        NewFragment plain = fragment(3, 0, 0);
        table.create();
        append(
                fragment(0, 0, DAY),
                fragment(1, 0, DAY + 1),
                fragment(2, 0, 0),
                fragment(2, 50, 0),
                new NewFragment(plain.placement(), false, plain.rows(), plain.file(), null, plain.stats()),
                fragment(4, 0, 0),
                fragment(5, 0, 0));
        table.commit(table.delete(5, 1));
        table.commit(table.update(6, TestTable.A, 1));

        assertThat(report().counts()).isEqualTo(new LayoutReport.Counts(7, 1, 1, 2, 1, 1, 3, 0));
        assertThat(found(page(), "class=\"(mark[^\"]*)\"[^>]*><title>Fragment (\\d)"))
                .containsExactlyInAnyOrder(
                        "mark 0",
                        "mark late 1",
                        "mark overlapping due 2",
                        "mark overlapping due 3",
                        "mark uncertified due 4",
                        "mark deletions 5",
                        "mark overlays 6");
        assertThat(page()).contains("rewrite_data_files", "3 compacted fragments");
    }

    @Test
    void aPartitionIsMissingUnlessItHasRowsOrWasComputedEmpty() {
        table.create(0, 4, 6, 8, 9);
        table.commit(table.overwrite(7, "hash", false));

        assertThat(report().counts().missingPartitions()).isEqualTo(4);
        assertThat(found(page(), "<td>(1970[^<]*)")).containsExactly("1970-01-02..1970-01-04", "1970-01-06");
        assertThat(found(page(), "class=\"(band) ")).hasSize(2);
    }

    @Test
    void aFragmentOfAnEarlierSpecFillsThePartitionsThatItsTimesReach() {
        table.create(0, 2);
        table.commit(table.alter(
                editor -> editor.setPartitioning(List.of(new PartitionTerm(PartitionField.Kind.HOURS, "ts", 0)))));

        assertThat(page()).contains("1970-01-01T01..1970-01-02T23");
    }

    @Test
    void aDeclaredValueWithoutRowsIsMissing() {
        table.create();
        table.commit(table.alter(
                editor -> editor.setPartitioning(List.of(new PartitionTerm(PartitionField.Kind.IDENTITY, "a", 0)))
                        .setProperty("partition-values.a", "11, 22, 33")));
        append(TestTable.newFragment(
                new FragmentPlacement(1, List.of(Value.of(22)), new TimeRange(0, 9), null), 10, false));

        assertThat(found(page(), "<td>(11|22|33)<")).containsExactly("11", "33");
    }

    @Test
    void anEmptyTableSaysSo() {
        table.create();

        assertThat(report().counts()).isEqualTo(new LayoutReport.Counts(0, 0, 0, 0, 0, 0, 0, 0));
        assertThat(page()).contains("has no rows", "Nothing is due").doesNotContain("<svg");
    }

    @Test
    void strayTimesAreDrawnAtTheEdgeAndLeaveTheAxisToTheRest() {
        table.create();
        append(
                fragment(20_000, 0, 0),
                fragment(20_001, 0, 0),
                fragment(20_002, 0, 0),
                fragment(20_003, 0, 0),
                fragment(0, 0, 0),
                TestTable.newFragment(
                        new FragmentPlacement(
                                0, List.of(Value.of(106_751_991)), new TimeRange(Long.MAX_VALUE, Long.MAX_VALUE), null),
                        1,
                        true));

        assertThat(page())
                .contains(">2024-10-05</text>", "far from the rest: 2 fragments", ">NULL</text>")
                .doesNotContain("NaN", "Infinity");
    }

    @Test
    void everyAxisHasAFewTicksInsideIt() {
        Random random = new Random(3);
        for (int i = 0; i < 2000; i++) {
            long a = random.nextLong() >> random.nextInt(64);
            long b = i % 2 == 0 ? a + (random.nextLong() >> random.nextInt(64)) : i % 3 == 0 ? Long.MAX_VALUE : a;
            Interval span = new Interval(Math.min(a, b), Math.max(a, b));
            PlotAxis axis = PlotAxis.of(Collections.nCopies(1, null), finding -> span, true, 900);

            assertThat(axis.ticks())
                    .as(span.toString())
                    .hasSizeBetween(2, 11)
                    .allMatch(tick -> tick.at() >= 0 && tick.at() <= 900);
        }
    }

    @Test
    void aHundredThousandFragmentsMakeASmallPageThatLeavesNoneOut() {
        Random random = new Random(1);
        table.create();
        append(IntStream.range(0, 100_000)
                .mapToObj(i -> fragment(i / 100, i % 100 * HOUR / 5, random.nextInt(100 * 24) * HOUR))
                .toArray(NewFragment[]::new));
        String page = page();
        List<String> marks = found(page, "<title>(Fragment|[\\d,]+) ");

        assertThat(marks).hasSizeBetween(PlotMark.MAX_MARKS / 8, PlotMark.MAX_MARKS);
        assertThat(marks.stream()
                        .mapToInt(count -> count.equals("Fragment") ? 1 : Integer.parseInt(count.replace(",", "")))
                        .sum())
                .isEqualTo(100_000);
        assertThat(page.length()).isLessThan(1_500_000);
    }

    @Test
    void namesAndValuesStayText() {
        String markup = "\"></title></svg><script>&lt;";
        table.create(0, 0);
        table.commit(table.alter(editor -> editor.renameColumn(List.of("ts"), markup)));

        assertThat(report().html(markup, placement -> markup))
                .contains("<h1>&quot;&gt;&lt;/title&gt;&lt;/svg&gt;&lt;script&gt;&amp;lt;</h1>")
                .doesNotContain("<script", "http:", "https:");
    }

    /** Its 100 events start {@code offset} microseconds into a day, and arrive {@code lag} later. */
    private static NewFragment fragment(int day, long offset, long lag) {
        long start = day * DAY + offset;
        return TestTable.newFragment(
                new FragmentPlacement(
                        0,
                        List.of(Value.of(day)),
                        new TimeRange(start, start + 99),
                        new TimeRange(start + lag, start + 99 + lag)),
                TestTable.ROWS,
                true);
    }

    private void append(NewFragment... fragments) {
        table.commit(new Append(List.of(fragments)));
    }

    private LayoutReport report() {
        return new LayoutReport(table.store, table.latest(), Instant.now());
    }

    private String page() {
        return report().html("t", placement -> "day " + placement.partition());
    }

    /** The groups of each match, with spaces between. */
    private static List<String> found(String page, String pattern) {
        return Pattern.compile(pattern)
                .matcher(page)
                .results()
                .map(match -> IntStream.rangeClosed(1, match.groupCount())
                        .mapToObj(match::group)
                        .collect(Collectors.joining(" ")))
                .toList();
    }
}
