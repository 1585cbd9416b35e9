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

/** Proves which fragments of a scan ascend by some columns, and finds the keys that each of those spans. */
final class OrderProof {
    private static final SortCertificate UNCERTIFIED = new SortCertificate(List.of(), List.of(), List.of(), null);

    /** The least and the greatest key, each with one value for every column of the order. */
    record KeySpan(List<Value> first, List<Value> last) {}

    private final ScanInput input;
    private final List<Integer> order;
    private final List<FieldBounds> columns;
    private final boolean comparable;

    /** By fragment id, for the fragments that ascend. */
    private final Map<Long, KeySpan> spans = new HashMap<>();

    /** {@code order} is not empty. */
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

    boolean ascends(Split split) {
        return spans.containsKey(split.fragmentId());
    }

    /** Encloses the keys of a split that ascends. */
    KeySpan keys(Split split) {
        return Objects.requireNonNull(spans.get(split.fragmentId()));
    }

    /** How many fragments of the scan are not known to ascend. */
    int unprovedFragments() {
        return input.splits().size() - spans.size();
    }

    List<Split> unproved(List<Split> splits) {
        return splits.stream().filter(split -> !ascends(split)).toList();
    }

    /**
     * A column that is constant in the fragment cannot disturb an order, wherever it stands. The other columns must
     * follow the certificate, from its first column that is not constant.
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

    /** How many leading columns are the same in the first and the last row, and so in all between. */
    private static int constantColumns(SortCertificate certificate) {
        int count = 0;
        while (count < certificate.fields().size()
                && certificate.first().get(count).compareTo(certificate.last().get(count)) == 0) {
            count++;
        }
        return count;
    }
}
