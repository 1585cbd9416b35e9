package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The partition values and time ranges that a manifest covers. The manifest list stores them, so that a scan can skip
 * the manifest without opening it.
 *
 * @param partitions one summary for each field of the spec
 * @param eventTime absent if no entry has one
 * @param insertTime absent if no entry has one
 */
public record ManifestBounds(
        int specId,
        List<PartitionSummary> partitions,
        @Nullable TimeRange eventTime,
        @Nullable TimeRange insertTime) {

    /** The bounds leave out NULL and NaN, and are absent if there is no other value. */
    public record PartitionSummary(
            boolean containsNull,
            boolean containsNan,
            @Nullable Value lower,
            @Nullable Value upper) {}

    public ManifestBounds {
        partitions = List.copyOf(partitions);
    }

    /** The bounds of some placements, which share one spec. */
    static ManifestBounds of(List<FragmentPlacement> placements) {
        FragmentPlacement first = placements.get(0);
        TimeRange eventTime = null;
        TimeRange insertTime = null;
        for (FragmentPlacement placement : placements) {
            eventTime = TimeRange.union(eventTime, placement.eventTime());
            insertTime = TimeRange.union(insertTime, placement.insertTime());
        }
        List<PartitionSummary> partitions = IntStream.range(0, first.partition().size())
                .mapToObj(field -> summarize(placements.stream()
                        .map(placement -> placement.partition().get(field))
                        .toList()))
                .toList();
        return new ManifestBounds(first.specId(), partitions, eventTime, insertTime);
    }

    /** Whether an entry with this placement could be in the manifest, judging by spec and times. */
    public boolean mayHold(FragmentPlacement placement) {
        return specId == placement.specId()
                && partitions.size() == placement.partition().size()
                && TimeRange.covers(eventTime, placement.eventTime())
                && TimeRange.covers(insertTime, placement.insertTime());
    }

    private static PartitionSummary summarize(List<Value> values) {
        List<Value> ordinary = values.stream()
                .filter(value -> !value.isNull() && !isNan(value))
                .toList();
        return new PartitionSummary(
                values.stream().anyMatch(Value::isNull),
                values.stream().anyMatch(ManifestBounds::isNan),
                ordinary.stream().min(Value::compareTo).orElse(null),
                ordinary.stream().max(Value::compareTo).orElse(null));
    }

    private static boolean isNan(Value value) {
        return value instanceof Value.Real real && Double.isNaN(real.value());
    }
}
