package dev.varve.internal.scan;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Proves that fragments ascend by some columns, and finds the keys that they span. */
final class OrderProof {
    private static final SortCertificate UNCERTIFIED = new SortCertificate(List.of(), List.of(), List.of(), null);

    private final List<Integer> order;
    private final List<FieldBounds> columns;
    private final boolean comparable;

    private OrderProof(ScanInput input, List<Integer> order) {
        this.order = List.copyOf(order);
        columns = order.stream().map(input::field).toList();
        comparable = columns.stream().allMatch(column -> column.field().type().isOrdered());
    }

    /** The pieces, with keys on those that ascend by {@code order}, which is not empty. */
    static List<Piece> keyed(ScanInput input, List<Piece> pieces, List<Integer> order) {
        OrderProof proof = new OrderProof(input, order);
        return pieces.stream()
                .map(piece -> piece.withKeys(proof.span(piece.live())))
                .toList();
    }

    /**
     * A column that is constant in the fragment cannot disturb an order, wherever it stands. The other columns must
     * follow the certificate, from its first column that is not constant.
     */
    private Piece.@Nullable KeySpan span(LiveFragment fragment) {
        SortCertificate certificate = fragment.certificate().orElse(UNCERTIFIED);
        if (comparable && certificate.fields().equals(order)) {
            return new Piece.KeySpan(certificate.first(), certificate.last());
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
        return new Piece.KeySpan(first, last);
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
