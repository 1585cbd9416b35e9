package dev.varve.internal.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Fragment;
import java.io.Serializable;
import java.util.Set;

/**
 * The physical positions {@code [start, end)} of a fragment.
 *
 * @param required what the reader must test row by row; what metadata has proved for the fragment is left out
 * @param advisory what Spark tests again, so that the reader may use it to skip rows, or ignore it
 * @param withoutNan the floating-point fields of the two filters that are known to hold no NaN in this fragment
 */
public record Split(Fragment fragment, int start, int end, Filter required, Filter advisory, Set<Integer> withoutNan)
        implements Serializable {

    public static Split whole(Fragment fragment) {
        return new Split(fragment, 0, fragment.rows(), Filter.all(), Filter.all(), Set.of());
    }

    public Split requiring(Filter more) {
        return new Split(fragment, start, end, Filter.and(required, more), advisory, withoutNan);
    }

    public Split advising(Filter more) {
        return new Split(fragment, start, end, required, Filter.and(advisory, more), withoutNan);
    }
}
