package dev.varve.internal.metadata;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The writer's guarantee that a fragment's physical rows are sorted by these top-level columns, ascending with nulls
 * first.
 *
 * @param first the key at position 0, whether or not that row is still live
 * @param last the key at the last position
 * @param maxSortKeyTime the greatest value of the leading column in microseconds, if that is a time and not all NULL
 */
public record SortCertificate(
        List<Integer> fields,
        List<Value> first,
        List<Value> last,
        @Nullable Long maxSortKeyTime) implements Serializable {

    public SortCertificate {
        fields = List.copyOf(fields);
        first = List.copyOf(first);
        last = List.copyOf(last);
    }

    /** Whether {@code order} is a non-empty prefix of the certified one. */
    public boolean certifies(List<Integer> order) {
        return !order.isEmpty()
                && order.size() <= fields.size()
                && fields.subList(0, order.size()).equals(order);
    }

    /**
     * Shortens the certificate so that it ends before the first changed column. The result is empty if the leading
     * column changed.
     */
    public Optional<SortCertificate> cutBefore(Collection<Integer> changed) {
        int kept = 0;
        while (kept < fields.size() && !changed.contains(fields.get(kept))) {
            kept++;
        }
        return kept == 0
                ? Optional.empty()
                : Optional.of(new SortCertificate(
                        fields.subList(0, kept), first.subList(0, kept), last.subList(0, kept), maxSortKeyTime));
    }
}
