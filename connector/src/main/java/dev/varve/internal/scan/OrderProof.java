package dev.varve.internal.scan;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Determines from metadata which fragments of a scan are sorted by some columns, and the range of keys in each of them.
 */
final class OrderProof {
    private static final SortCertificate UNCERTIFIED = new SortCertificate(List.of(), List.of(), List.of(), null);

    /** The least and the greatest key, each with one value for every column of the order. */
    record KeySpan(List<Value> first, List<Value> last) {}

    private final ScanInput input;
    private final List<Integer> order;
    private final List<FieldBounds> columns;
    private final boolean comparable;

    /** The key span of each sorted fragment, by fragment id. */
    private final Map<Long, KeySpan> spans = new HashMap<>();

    /** {@code order} must have at least one column. */
    OrderProof(ScanInput input, List<Integer> order) {
        this.input = input;
        this.order = List.copyOf(order);
        columns = order.stream().map(input::field).toList();
        comparable = columns.stream().allMatch(column -> column.field().type().isOrdered());
        for (Split split : input.splits()) {
            KeySpan span = span(input.fragmentOf(split));
            if (span != null) {
                spans.put(split.fragmentId(), span);
            }
        }
    }

    ScanInput input() {
        return input;
    }

    List<Integer> order() {
        return order;
    }

    boolean isSorted(Split split) {
        return spans.containsKey(split.fragmentId());
    }

    /** The span that holds all keys of a split. The split must be sorted. */
    KeySpan keys(Split split) {
        return Objects.requireNonNull(spans.get(split.fragmentId()));
    }

    /** How many fragments of the scan are not known to be sorted. */
    int unprovedFragments() {
        return input.splits().size() - spans.size();
    }

    List<Split> unproved(List<Split> splits) {
        return splits.stream().filter(split -> !isSorted(split)).toList();
    }

    /**
     * The fragment's key span, or null if it is not known to be sorted. A column that is constant in the fragment does
     * not affect the order, so it may be anywhere in it. The other columns must come in the certificate's order,
     * starting with the certificate's first column that is not constant.
     */
    private @Nullable KeySpan span(LiveFragment fragment) {
        SortCertificate certificate = fragment.certificate().orElse(UNCERTIFIED);
        if (comparable && certificate.fields().equals(order)) {
            return new KeySpan(certificate.first(), certificate.last());
        }
        int next = constantColumns(certificate);
        List<Value> first = new ArrayList<>(columns.size());
        List<Value> last = new ArrayList<>(columns.size());
        for (FieldBounds column : columns) {
            int at = certificate.fields().indexOf(column.field().id());
            if (at >= 0 && at <= next && column.field().type().isOrdered()) {
                first.add(certificate.first().get(at));
                last.add(certificate.last().get(at));
                next = Math.max(next, at + 1);
            } else {
                Optional<Value> constant = column.of(fragment).constant();
                if (constant.isEmpty()) {
                    return null;
                }
                first.add(constant.get());
                last.add(constant.get());
            }
        }
        return new KeySpan(first, last);
    }

    /**
     * Counts the leading columns that are equal in the first and the last row. The rows are sorted, so these columns
     * are constant.
     */
    private static int constantColumns(SortCertificate certificate) {
        int count = 0;
        while (count < certificate.fields().size()
                && certificate.first().get(count).compareTo(certificate.last().get(count)) == 0) {
            count++;
        }
        return count;
    }
}
