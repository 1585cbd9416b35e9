package dev.varve.internal.report;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.TableStructure;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Draws the fragments by event time and insert time, above one lane for each trait. If no row has an event time,
 * fragment ids take its place.
 */
final class TimePlot {
    private static final int LEFT = 132;
    private static final int TOP = 26;
    private static final int WIDTH = 940;
    private static final int HEIGHT = 400;
    private static final int RIGHT_MARGIN = 36;
    private static final int BOTTOM = TOP + HEIGHT;
    private static final int LANES_TOP = BOTTOM + 46;
    private static final int ROWS_HEIGHT = 34;
    private static final int LANE = 17;
    private static final int BIN = 2;
    private static final int SHADES = 4;

    private final Markup out;
    private final TableStructure structure;
    private final List<FragmentFinding> findings;
    private final Function<FragmentPlacement, String> partitionName;
    private final PlotAxis x;
    private final PlotAxis y;

    TimePlot(
            Markup out,
            TableStructure structure,
            List<FragmentFinding> findings,
            Function<FragmentPlacement, String> partitionName) {
        this.out = out;
        this.structure = structure;
        this.findings = findings;
        this.partitionName = partitionName;
        x = findings.stream().anyMatch(finding -> finding.event() != null)
                ? PlotAxis.of(findings, FragmentFinding::event, true, WIDTH)
                : PlotAxis.of(findings, finding -> new Interval(finding.id() - 0.4, finding.id() + 0.4), false, WIDTH);
        y = PlotAxis.of(findings, FragmentFinding::insert, true, HEIGHT);
    }

    void draw(List<PartitionGap> gaps) {
        int height = LANES_TOP + ROWS_HEIGHT + LANE * (FragmentTrait.values().length + 1) + 8;
        out.open("figure")
                .open(
                        "svg",
                        "viewBox",
                        "0 0 " + (LEFT + WIDTH + RIGHT_MARGIN) + " " + height,
                        "role",
                        "img",
                        "aria-label",
                        "Fragments by " + xAxisName() + " and " + yAxisName());
        axes();
        int[] missing = countsPerPixel(gaps.stream()
                .flatMap(gap -> Stream.ofNullable(gap.eventTime()))
                .filter(span -> x.isTime()
                        && span.to() > x.domain().from()
                        && span.from() < x.domain().to())
                .map(x::place));
        shadeRuns("band", TOP, HEIGHT, missing, missing);
        diagonal();
        List<PlotMark> marks = PlotMark.of(findings, x, y);
        marks.forEach(this::mark);
        rowsLane();
        int[] all = countsPerPixel(findings.stream().map(x::place));
        int top = LANES_TOP + ROWS_HEIGHT;
        for (FragmentTrait trait : FragmentTrait.values()) {
            lane(
                    trait.label(),
                    trait.style(),
                    top,
                    countsPerPixel(findings.stream()
                            .filter(finding -> finding.traits().contains(trait))
                            .map(x::place)),
                    all);
            top += LANE;
        }
        lane("Missing partitions", "missing", top, missing, missing);
        out.close().element("figcaption", caption(marks.size())).close();
    }

    private void axes() {
        box("frame", new Interval(0, WIDTH), TOP, HEIGHT).close();
        for (PlotAxis.Tick tick : x.ticks()) {
            line("grid", tick.at(), 0, tick.at(), HEIGHT);
            label(tick.label(), "middle", LEFT + tick.at(), BOTTOM + 16);
        }
        boolean arrivals = Interval.covering(findings, FragmentFinding::insert) != null;
        for (PlotAxis.Tick tick : arrivals ? y.ticks() : List.<PlotAxis.Tick>of()) {
            line("grid", 0, tick.at(), WIDTH, tick.at());
            label(tick.label(), "end", LEFT - 8, BOTTOM - tick.at() + 4);
        }
        if (x.gutter() > 0) {
            line("edge", x.gutter(), 0, x.gutter(), HEIGHT);
            label("NULL", "start", LEFT + 3, BOTTOM + 34);
        }
        if (y.gutter() > 0) {
            line("edge", 0, y.gutter(), WIDTH, y.gutter());
            label("NULL", "end", LEFT - 8, BOTTOM - y.gutter() / 2 + 4);
        }
        label("↑ " + (arrivals ? y.title(yAxisName()) : yAxisName()), "start name", LEFT, TOP - 9);
        label(x.title(xAxisName()) + " →", "end name", LEFT + WIDTH, BOTTOM + 35);
    }

    private void diagonal() {
        double from = Math.max(x.domain().from(), y.domain().from());
        double to = Math.min(x.domain().to(), y.domain().to());
        if (x.isTime() && from < to) {
            line("diagonal", x.at(from), y.at(from), x.at(to), y.at(to));
        }
    }

    private void mark(PlotMark mark) {
        String styles = mark.traits().stream().map(trait -> " " + trait.style()).collect(Collectors.joining());
        box("mark" + styles, mark.x(), BOTTOM - mark.y().to(), mark.y().length())
                .element("title", describe(mark))
                .close();
    }

    private String describe(PlotMark mark) {
        List<FragmentFinding> all = mark.findings();
        FragmentFinding first = all.get(0);
        return Stream.of(
                        all.size() == 1
                                ? "Fragment " + first.id()
                                : DisplayText.count(all.size(), "fragment") + ", such as " + first.id(),
                        all.size() == 1 ? partitionName.apply(first.live().placement()) : "",
                        DisplayText.count(FragmentFinding.rows(all), "row") + ", "
                                + DisplayText.bytes(FragmentFinding.bytes(all)),
                        x.isTime()
                                ? "Happened " + DisplayText.times(Interval.covering(all, FragmentFinding::event))
                                : "",
                        "Arrived " + DisplayText.times(Interval.covering(all, FragmentFinding::insert)),
                        mark.traits().stream().map(FragmentTrait::label).collect(Collectors.joining(", ")))
                .filter(line -> !line.isEmpty())
                .collect(Collectors.joining("\n"));
    }

    /**
     * Draws the number of rows along the x axis, assuming that each fragment's rows are spread evenly over its width.
     */
    private void rowsLane() {
        double[] rows = new double[WIDTH / BIN];
        for (FragmentFinding finding : findings) {
            Interval span = x.place(finding);
            for (int bin = (int) (span.from() / BIN); bin < rows.length && bin * BIN < span.to(); bin++) {
                rows[bin] += finding.rows()
                        * (Math.min(span.to(), (bin + 1) * BIN) - Math.max(span.from(), bin * BIN))
                        / span.length();
            }
        }
        double most = Arrays.stream(rows).max().orElseThrow();
        int base = LANES_TOP + ROWS_HEIGHT - 4;
        StringBuilder outline = new StringBuilder("M" + LEFT + " " + base);
        for (double count : rows) {
            outline.append('V')
                    .append(base - (int) Math.ceil((ROWS_HEIGHT - 4) * count / most))
                    .append('h')
                    .append(BIN);
        }
        out.element("path", "", "class", "rows", "d", outline + "V" + base + "Z");
        label("Rows", "end", LEFT - 8, base - 4);
    }

    private void lane(String name, String style, int top, int[] some, int[] all) {
        label(name, "end", LEFT - 8, top + 11);
        box("track", new Interval(0, WIDTH), top, LANE - 4).close();
        shadeRuns("run " + style, top, LANE - 4, some, all);
    }

    /** Shades each run of pixels by the ratio of {@code some} to {@code all} there. */
    private void shadeRuns(String style, int top, int height, int[] some, int[] all) {
        IntUnaryOperator shade = pixel -> (int) Math.ceil((double) SHADES * some[pixel] / Math.max(1, all[pixel]));
        int from = 0;
        for (int to = 1; to <= WIDTH; to++) {
            int level = shade.applyAsInt(from);
            if (to == WIDTH || shade.applyAsInt(to) != level) {
                if (level > 0) {
                    box(style + " shade" + level, new Interval(from, to), top, height)
                            .close();
                }
                from = to;
            }
        }
    }

    /** How many of the spans lie on each pixel. */
    private static int[] countsPerPixel(Stream<Interval> spans) {
        int[] counts = new int[WIDTH];
        spans.forEach(span -> {
            for (int pixel = (int) Math.round(span.from()); pixel < Math.round(span.to()); pixel++) {
                counts[pixel]++;
            }
        });
        return counts;
    }

    private String caption(int marks) {
        long cut = findings.stream()
                .filter(finding -> x.clips(finding) || y.clips(finding))
                .count();
        return (marks < findings.size()
                        ? "Fragments that lie close together and have the same traits share a box."
                        : "Each box is a fragment.")
                + " Point at a box for its details, or pick a count above to see only those."
                + (x.isTime()
                        ? " Rows on the dashed line arrived as they happened; the higher above it, the later."
                        : " No row has an event time, so fragments are laid out by id.")
                + (cut == 0
                        ? ""
                        : " Drawn at the edge because of times far from the rest: " + DisplayText.count(cut, "fragment")
                                + ".")
                + " A lane is stronger where more of the fragments have its trait. Times are in UTC.";
    }

    private String xAxisName() {
        return x.isTime() ? "Event time" + column(structure.timeColumns().event()) : "Fragment id";
    }

    private String yAxisName() {
        return "Insert time" + column(structure.timeColumns().insert());
    }

    private String column(@Nullable Integer id) {
        return id == null ? "" : " (" + structure.schema().field(id).name() + ")";
    }

    /** Starts a rectangle. The caller must close the element. */
    private Markup box(String style, Interval across, double top, double height) {
        return out.open(
                "rect",
                "class",
                style,
                "x",
                LEFT + across.from(),
                "y",
                top,
                "width",
                across.length(),
                "height",
                height);
    }

    private void line(String style, double fromX, double fromY, double toX, double toY) {
        out.element(
                "line",
                "",
                "class",
                style,
                "x1",
                LEFT + fromX,
                "y1",
                BOTTOM - fromY,
                "x2",
                LEFT + toX,
                "y2",
                BOTTOM - toY);
    }

    private void label(String text, String style, double left, double baseline) {
        out.element("text", text, "class", style, "x", left, "y", baseline);
    }
}
