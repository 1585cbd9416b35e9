package dev.varve.internal.scan;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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
    private final Map<Integer, Value> fixed;

    /** The key span of each sorted fragment, by fragment id. */
    private final Map<Long, KeySpan> spans = new HashMap<>();

    /** {@code order} must have at least one column. */
    OrderProof(ScanInput input, List<Integer> order) {
        this.input = input;
        this.order = List.copyOf(order);
        columns = order.stream().map(input::field).toList();
        fixed = input.fixedColumns();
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

    /** The columns that the filter fixes and that come before the order's last column in the table's sort order. */
    List<Integer> fixedSortColumns() {
        List<Integer> sortOrder = input.structure().sortOrder().fields();
        return sortOrder.stream()
                .limit(Math.max(0, sortOrder.indexOf(order.get(order.size() - 1))))
                .filter(id -> fixed.containsKey(id) && !order.contains(id))
                .toList();
    }

    /**
     * The fragment's key span, or null if it is not known to be sorted. A column that is constant in the fragment, or that
     * the filter fixes, does not affect the order, so it may be anywhere in it. The other columns must come in the
     * certificate's order, starting with the certificate's first column that does affect the order.
     */
    private @Nullable KeySpan span(LiveFragment fragment) {
        SortCertificate certificate = fragment.certificate().orElse(UNCERTIFIED);
        if (comparable && certificate.fields().equals(order)) {
            return new KeySpan(certificate.first(), certificate.last());
        }
        List<Integer> certified = certificate.fields();
        int next = constantColumns(certificate);
        // After a fixed column, the certificate's first and last key may be those of rows that the filter rejects.
        boolean endsHold = true;
        List<Value> first = new ArrayList<>(columns.size());
        List<Value> last = new ArrayList<>(columns.size());
        for (FieldBounds column : columns) {
            int at = certified.indexOf(column.field().id());
            for (; next < at && fixed.containsKey(certified.get(next)); next++) {
                endsHold = false;
            }
            boolean isCertified = at >= 0 && at <= next && column.field().type().isOrdered();
            if (isCertified && endsHold) {
                first.add(certificate.first().get(at));
                last.add(certificate.last().get(at));
            } else {
                Value only = fixed.get(column.field().id());
                ValueBounds bounds = only == null ? column.of(fragment) : ValueBounds.exactly(only);
                Value upper = bounds.hasValue() ? bounds.upper() : Value.ofNull();
                if (upper == null || (!isCertified && bounds.constant().isEmpty())) {
                    return null;
                }
                first.add(
                        bounds.hasNull() || !bounds.hasValue() || bounds.lower() == null
                                ? Value.ofNull()
                                : bounds.lower());
                last.add(upper);
            }
            next = isCertified ? Math.max(next, at + 1) : next;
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
