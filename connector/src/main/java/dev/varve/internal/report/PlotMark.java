package dev.varve.internal.report;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One rectangle of the plot, in pixels.
 *
 * @param findings one fragment, or several with the same traits that lie close together
 */
record PlotMark(List<FragmentFinding> findings, Interval x, Interval y) {
    /** The most marks in a plot. This keeps the page at about a megabyte, which a browser draws quickly. */
    static final int MAX_MARKS = 4000;

    private record Cell(Set<FragmentTrait> traits, int left, int right, int bottom, int top) {}

    /** At most {@link #MAX_MARKS} marks. The largest come first, so that none is drawn over a smaller one. */
    static List<PlotMark> of(List<FragmentFinding> findings, PlotAxis x, PlotAxis y) {
        List<PlotMark> marks = findings.stream()
                .map(finding -> new PlotMark(List.of(finding), x.place(finding), y.place(finding)))
                .toList();
        for (double grid = 1; marks.size() > MAX_MARKS; grid *= 2) {
            marks = joined(marks, grid);
        }
        return marks.stream()
                .sorted(Comparator.comparing((PlotMark mark) -> -Math.round(mark.x.length() * mark.y.length()))
                        .thenComparing(mark -> mark.traits().size()))
                .toList();
    }

    Set<FragmentTrait> traits() {
        return findings.get(0).traits();
    }

    private static List<PlotMark> joined(List<PlotMark> marks, double grid) {
        Map<Cell, List<PlotMark>> cells = marks.stream()
                .collect(Collectors.groupingBy(
                        mark -> new Cell(
                                mark.traits(),
                                (int) (mark.x.from() / grid),
                                (int) (mark.x.to() / grid),
                                (int) (mark.y.from() / grid),
                                (int) (mark.y.to() / grid)),
                        LinkedHashMap::new,
                        Collectors.toList()));
        return cells.values().stream()
                .map(cell -> new PlotMark(
                        cell.stream().flatMap(mark -> mark.findings.stream()).toList(),
                        requireNonNull(Interval.covering(cell, PlotMark::x)),
                        requireNonNull(Interval.covering(cell, PlotMark::y))))
                .toList();
    }
}
