package dev.varve.internal.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Fragment;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The rows of a fragment at the physical positions {@code [start, end)}, with the filters that remain to be tested on
 * them.
 *
 * @param required the filter that the reader must test row by row. It leaves out what metadata has already proved.
 * @param advisory a filter that Spark tests again. The reader may use it to skip rows, or ignore it.
 * @param withoutNan the floating-point fields of the two filters that are known to hold no NaN in this fragment
 */
public record Split(Fragment fragment, int start, int end, Filter required, Filter advisory, Set<Integer> withoutNan)
        implements Serializable {
    public static Split whole(Fragment fragment) {
        return new Split(fragment, 0, fragment.rows(), Filter.all(), Filter.all(), Set.of());
    }

    public long fragmentId() {
        return fragment.id();
    }

    public Split requiring(Filter more) {
        return new Split(fragment, start, end, Filter.and(required, more), advisory, withoutNan);
    }

    public Split advising(Filter more) {
        return new Split(fragment, start, end, required, Filter.and(advisory, more), withoutNan);
    }

    /** Whether metadata proves that every live row passes both filters. */
    boolean allRowsMatch() {
        return required.isAll() && advisory.isAll();
    }

    /** This split with the positions {@code [from, to)} instead of its own. */
    Split part(int from, int to) {
        return new Split(fragment, from, to, required, advisory, withoutNan);
    }

    Split withoutNanIn(int fieldId) {
        Set<Integer> fields = new HashSet<>(withoutNan);
        fields.add(fieldId);
        return new Split(fragment, start, end, required, advisory, Set.copyOf(fields));
    }

    /** Moves to the required filter those conjuncts of the advisory one that test the same fields as {@code fixing}. */
    Split alsoRequiring(Filter fixing) {
        Map<Boolean, List<Filter>> moves = advisory.conjuncts().stream()
                .collect(Collectors.partitioningBy(conjunct -> conjunct instanceof Filter.Leaf leaf
                        && !leaf.isHint()
                        && fixing.fieldIds().contains(leaf.fieldId())));
        return new Split(
                fragment,
                start,
                end,
                Filter.and(required, Filter.and(Objects.requireNonNull(moves.get(true)))),
                Filter.and(Objects.requireNonNull(moves.get(false))),
                withoutNan);
    }

    Split withAdvisoryRequired() {
        return new Split(fragment, start, end, Filter.and(required, advisory), Filter.all(), withoutNan);
    }
}
