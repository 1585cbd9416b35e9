package dev.varve.internal.metadata;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a fragment lies. No statement changes this: a row whose partition or times change moves to another fragment.
 *
 * @param partition one value for each field of the spec
 * @param eventTime covers every begin and end; absent if all are NULL or the table has no event time
 * @param insertTime absent if all are NULL
 */
public record FragmentPlacement(
        int specId,
        List<Value> partition,
        @Nullable TimeRange eventTime,
        @Nullable TimeRange insertTime) implements Serializable {
    public FragmentPlacement {
        partition = List.copyOf(partition);
    }

    /** This placement without its time ranges: equal for all entries of one partition. */
    public FragmentPlacement partitionOnly() {
        return new FragmentPlacement(specId, partition, null, null);
    }

    /** This placement, with time ranges that cover the other's too. */
    public FragmentPlacement covering(FragmentPlacement other) {
        return new FragmentPlacement(
                specId,
                partition,
                TimeRange.union(eventTime, other.eventTime),
                TimeRange.union(insertTime, other.insertTime));
    }

    /** For each partition, a placement that covers all those given in it. */
    public static Map<FragmentPlacement, FragmentPlacement> byPartition(Stream<FragmentPlacement> placements) {
        return placements.collect(Collectors.toMap(
                FragmentPlacement::partitionOnly, placement -> placement, FragmentPlacement::covering));
    }
}
