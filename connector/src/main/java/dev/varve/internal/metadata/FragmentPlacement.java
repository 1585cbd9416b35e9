package dev.varve.internal.metadata;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partition and the time ranges of a fragment. No statement changes them: if a row's partition or times change, the
 * row moves to another fragment.
 *
 * @param partition one value for each field of the spec
 * @param eventTime covers the begin and end time of every row; absent if all are NULL or the table has no event time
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

    /** Drops the time ranges. The result is equal for all entries of one partition, so it can serve as a map key. */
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

    /** Groups placements by partition, and merges each group into one placement that covers all its time ranges. */
    public static Map<FragmentPlacement, FragmentPlacement> byPartition(Stream<FragmentPlacement> placements) {
        return placements.collect(Collectors.toMap(
                FragmentPlacement::partitionOnly, placement -> placement, FragmentPlacement::covering));
    }
}
