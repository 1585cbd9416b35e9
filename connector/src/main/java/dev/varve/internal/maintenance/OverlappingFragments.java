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
    /** Orders last keys. A key with fewer columns stands for every key with that prefix, so it sorts after them. */
    private static final Comparator<List<Value>> LAST_KEYS =
            ((Comparator<List<Value>>) Value::compareKeys).thenComparingInt(key -> -key.size());

    private record KeyRange(LiveFragment fragment, List<Value> first, List<Value> last) {}

    private OverlappingFragments() {}

    /**
     * Groups the fragments into clusters whose key ranges do not overlap each other, in ascending order of keys.
     * {@code order} must have at least one column.
     */
    public static List<List<LiveFragment>> clusters(List<LiveFragment> fragments, List<Integer> order) {

        List<List<LiveFragment>> clusters = new ArrayList<>();
        List<Value> end = null;
        for (KeyRange range : ascending(fragments, order)) {
            if (end == null || LAST_KEYS.compare(end, range.first) <= 0) {
                clusters.add(new ArrayList<>());
                end = range.last;
            } else if (LAST_KEYS.compare(range.last, end) > 0) {
                end = range.last;
            }
            clusters.get(clusters.size() - 1).add(range.fragment);
        }
        return clusters;
    }

    /** Divides the fragments into as few runs as possible. The fragments of a run do not overlap each other. */
    static List<List<LiveFragment>> runs(List<LiveFragment> fragments, List<Integer> order) {
        List<List<KeyRange>> runs = new ArrayList<>();
        for (KeyRange range : ascending(fragments, order)) {
            runs.stream()
                    .filter(run -> LAST_KEYS.compare(run.get(run.size() - 1).last, range.first) <= 0)
                    .findFirst()
                    .ifPresentOrElse(run -> run.add(range), () -> runs.add(new ArrayList<>(List.of(range))));
        }
        return runs.stream()
                .map(run -> run.stream().map(KeyRange::fragment).toList())
                .toList();
    }

    private static List<KeyRange> ascending(List<LiveFragment> fragments, List<Integer> order) {
        return fragments.stream()
                .map(fragment -> keyRange(fragment, order))
                .sorted(Comparator.comparing(KeyRange::first, Value::compareKeys)
                        .thenComparing(KeyRange::last, LAST_KEYS))
                .toList();
    }

    static Optional<SortCertificate> certificate(LiveFragment fragment, List<Integer> order) {
        return fragment.certificate().filter(certificate -> certificate.certifies(order));
    }

    /** Without a certificate, only the bounds of the leading column are known. */
    private static KeyRange keyRange(LiveFragment fragment, List<Integer> order) {
        Optional<SortCertificate> certificate = certificate(fragment, order);
        if (certificate.isPresent()) {
            return new KeyRange(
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
        return new KeyRange(
                fragment,
                first,
                bounds.hasValue() ? Stream.ofNullable(bounds.upper()).toList() : List.of(Value.ofNull()));
    }
}
