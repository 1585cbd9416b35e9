package dev.varve.internal.scan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The words in which {@code EXPLAIN} tells of a scan's order. */
final class OrderExplanation {
    static final String UNORDERED = "no order";

    private OrderExplanation() {}

    /** Which order the tasks deliver and how. The pieces are whole, with their keys under that order. */
    static String delivered(ScanInput input, List<Integer> order, List<Piece> pieces, List<ScanTask> tasks) {
        int fanIn = tasks.stream().mapToInt(task -> task.runs().size()).max().orElse(0);
        long sorted = tasks.stream()
                .flatMap(task -> task.unsorted().stream())
                .map(split -> split.fragment().id())
                .distinct()
                .count();
        List<String> means = new ArrayList<>();
        if (fanIn > 1) {
            means.add("merging up to " + fanIn + " runs");
        } else if (fanIn == 1 || sorted == 0) {
            means.add("concatenation");
        }
        if (sorted > 0) {
            means.add("sorting " + sorted + " of " + pieces.size() + " fragments");
        }
        String how = "ordered by " + input.names(order) + " through " + String.join(" and ", means);
        return pieces.stream().allMatch(Piece::ascends) ? how : how + "; " + uncertified(input, order, pieces);
    }

    static String uncertified(ScanInput input, List<Integer> order, List<Piece> pieces) {
        int count = SortedRuns.unproved(pieces).size();
        // Rewriting sorts by the table's order, so it helps with no other.
        boolean rewritable =
                Collections.indexOfSubList(input.layout().sortOrder().fields(), order) == 0;
        return count + " of " + pieces.size() + " fragments " + (count == 1 ? "is" : "are") + " not certified for "
                + input.names(order) + ": "
                + (rewritable ? "run rewrite_data_files" : "the table's sort-order does not start so");
    }

    static String overlapping(ScanInput input, List<Integer> order) {
        return "fragments overlap in " + input.names(order) + ": set the read option 'ordered' to merge them";
    }
}
