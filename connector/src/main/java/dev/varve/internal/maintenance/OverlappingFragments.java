package dev.varve.internal.maintenance;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the fragments of a partition whose sort keys interleave. */
public final class OverlappingFragments {
    /** A last key that stops short stands for every key that starts so, and therefore comes after them. */
    private static final Comparator<List<Value>> LAST_KEYS =
            ((Comparator<List<Value>>) Value::compareKeys).thenComparingInt(key -> -key.size());

    private record Span(LiveFragment fragment, List<Value> first, List<Value> last) {}

    private OverlappingFragments() {}

    /** Sets of fragments, by ascending keys, such that no two sets overlap. The order is not empty. */
    public static List<List<LiveFragment>> clusters(List<LiveFragment> fragments, List<Integer> order) {
        List<Span> spans = fragments.stream()
                .map(fragment -> span(fragment, order))
                .sorted(Comparator.comparing(Span::first, Value::compareKeys).thenComparing(Span::last, LAST_KEYS))
                .toList();
        List<List<LiveFragment>> clusters = new ArrayList<>();
        List<Value> end = null;
        for (Span span : spans) {
            if (end == null || LAST_KEYS.compare(end, span.first) <= 0) {
                clusters.add(new ArrayList<>());
                end = span.last;
            } else if (LAST_KEYS.compare(span.last, end) > 0) {
                end = span.last;
            }
            clusters.get(clusters.size() - 1).add(span.fragment);
        }
        return clusters;
    }

    static Optional<SortCertificate> certificate(LiveFragment fragment, List<Integer> order) {
        return fragment.certificate().filter(certificate -> certificate.certifies(order));
    }

    /** Without a certificate, only the bounds of the leading column are known. */
    private static Span span(LiveFragment fragment, List<Integer> order) {
        Optional<SortCertificate> certificate = certificate(fragment, order);
        if (certificate.isPresent()) {
            return new Span(
                    fragment,
                    certificate.get().first().subList(0, order.size()),
                    certificate.get().last().subList(0, order.size()));
        }
        ValueBounds bounds =
                fragment.stats(order.get(0), order.get(0)).map(ValueBounds::of).orElse(ValueBounds.unknown());
        List<Value> first = new ArrayList<>(Collections.nCopies(order.size(), Value.ofNull()));
        if (!bounds.hasNull() && bounds.lower() != null) {
            first.set(0, bounds.lower());
        }
        return new Span(
                fragment,
                first,
                bounds.hasValue() ? Stream.ofNullable(bounds.upper()).toList() : List.of(Value.ofNull()));
    }
}
