package dev.varve.internal.scan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Shares the pieces of a scan out among tasks of about equal weight. */
final class TaskPacker {
    /** A cut moves to the edge of a fragment if that changes a task by no more than this part of it. */
    static final double SLACK = 1.0 / 32;

    private final TaskSizing sizing;
    private final long total;

    /** {@code all} is everything that the scan reads. */
    TaskPacker(TaskSizing sizing, List<Piece> all) {
        this.sizing = sizing;
        total = Piece.weigh(all);
    }

    /** Cuts a sequence of whole pieces into equal stretches. Reading those in turn reads the sequence. */
    List<List<Piece>> slice(List<Piece> sequence) {
        long weight = Piece.weigh(sequence);
        long count = TaskSizing.shares(weight, sizing.target(total));
        double share = (double) weight / count;
        List<List<Piece>> slices = new ArrayList<>();
        List<Piece> open = new ArrayList<>();
        long before = 0;
        long cut = 1;
        for (Piece piece : sequence) {
            int rows = piece.split().end();
            int start = 0;
            for (; cut < count && cut * share < before + piece.weight(); cut++) {
                int end = position(piece, cut * share - before, share);
                if (end > start) {
                    open.add(piece.part(start, end));
                    start = end;
                }
                if (!open.isEmpty()) {
                    slices.add(open);
                    open = new ArrayList<>();
                }
            }
            if (start < rows) {
                open.add(start == 0 ? piece : piece.part(start, rows));
            }
            before += piece.weight();
        }
        if (!open.isEmpty()) {
            slices.add(open);
        }
        return slices;
    }

    /** Where to cut a piece, {@code into} bytes from its start. One that costs less to read than to open stays whole. */
    private int position(Piece piece, double into, double share) {
        int rows = piece.split().end();
        double beyond = piece.weight() - into;
        if (piece.weight() <= 2 * sizing.openCostBytes() || Math.min(into, beyond) <= share * SLACK) {
            return into < beyond ? 0 : rows;
        }
        return (int) Math.round(rows * (into / piece.weight()));
    }

    /** Deals whole pieces out, the heaviest first and each to the lightest task. A task's ids ascend. */
    List<List<Piece>> deal(List<Piece> pieces) {
        record Hand(int index, long weight) {}
        List<List<Piece>> tasks = new ArrayList<>();
        PriorityQueue<Hand> lightest =
                new PriorityQueue<>(Comparator.comparingLong(Hand::weight).thenComparingInt(Hand::index));
        for (int index = 0; index < Math.min(pieces.size(), sizing.tasks(total)); index++) {
            tasks.add(new ArrayList<>());
            lightest.add(new Hand(index, 0));
        }
        for (Piece piece : pieces.stream()
                .sorted(Comparator.comparingLong(Piece::weight).reversed())
                .toList()) {
            Hand hand = lightest.remove();
            tasks.get(hand.index).add(piece);
            lightest.add(new Hand(hand.index, hand.weight + piece.weight()));
        }
        tasks.forEach(task -> task.sort(Comparator.comparingLong(Piece::id)));
        return SortedRuns.heaviestFirst(tasks);
    }
}
