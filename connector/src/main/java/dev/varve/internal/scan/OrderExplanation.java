package dev.varve.internal.scan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The text in which {@code EXPLAIN} describes a scan's order. */
final class OrderExplanation {
    static final String UNORDERED = "no order";

    private OrderExplanation() {}

    /** Says which order the tasks deliver, and whether they concatenate, merge or sort to get it. */
    static String delivered(OrderProof proof, List<ScanTask> tasks) {
        int fanIn = tasks.stream().mapToInt(task -> task.runs().size()).max().orElse(0);
        long sorted = tasks.stream()
                .flatMap(task -> task.unsorted().stream())
                .map(Split::fragmentId)
                .distinct()
                .count();
        List<String> methods = new ArrayList<>();
        if (fanIn > 1) {
            methods.add("merging up to " + fanIn + " runs");
        } else if (fanIn == 1 || sorted == 0) {
            methods.add("concatenation");
        }
        if (sorted > 0) {
            methods.add("sorting " + sorted + " of " + proof.input().splits().size() + " fragments");
        }
        List<Integer> fixed = proof.fixedSortColumns();
        String how = "ordered by " + proof.input().names(proof.order())
                + (fixed.isEmpty() ? "" : " for one " + proof.input().names(fixed)) + " through "
                + String.join(" and ", methods);
        return proof.unprovedFragments() == 0 ? how : how + "; " + uncertified(proof);
    }

    static String uncertified(OrderProof proof) {
        ScanInput input = proof.input();
        int count = proof.unprovedFragments();
        // Rewriting sorts by the table's order, so it does not help with any other.
        List<Integer> varying = new ArrayList<>(input.structure().sortOrder().fields());
        varying.removeAll(proof.fixedSortColumns());
        boolean rewritable = Collections.indexOfSubList(varying, proof.order()) == 0;
        return count + " of " + input.splits().size() + " fragments " + (count == 1 ? "is" : "are")
                + " not certified for "
                + input.names(proof.order()) + ": "
                + (rewritable ? "run rewrite_data_files" : "the table's sort-order does not start so");
    }

    static String overlapping(OrderProof proof) {
        return "fragments overlap in " + proof.input().names(proof.order())
                + ": set the read option 'ordered' to merge them";
    }
}
