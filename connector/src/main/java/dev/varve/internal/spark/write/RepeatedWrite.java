package dev.varve.internal.spark.write;

import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.table.TableState;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Detects an overwrite that would only write again what the same source produced before. Overwrites of a window are
 * checked earlier, in {@link WriteOptions#changesNothing}.
 */
final class RepeatedWrite {
    private RepeatedWrite() {}

    /**
     * Whether all the data that the overwrite replaces has this source hash, and the overwrite writes to no other
     * partition. A hash does not record the condition of the overwrite that stored it. So unless whole partitions are
     * replaced, the number of rows must be the same too.
     */
    static boolean isRepeat(TableState table, WriteMode mode, Overwrite overwrite, String hash) {
        List<LiveFragment> removed = overwrite.removed();
        if (removed.isEmpty()
                || !overwrite.partlyDeleted().isEmpty()
                || !removed.stream().allMatch(live -> live.sourceDataHash().equals(Optional.of(hash)))) {
            return false;
        }
        Map<FragmentPlacement, Long> written = removed.stream()
                .collect(Collectors.toMap(
                        live -> live.placement().partitionOnly(), LiveFragment::contentVersion, Math::min));
        long newest = Collections.max(written.values());
        boolean untouchedSince = table.list(overwrite.condition().scope()).empties().stream()
                .allMatch(empty -> empty.contentVersion()
                        <= written.getOrDefault(empty.placement().partitionOnly(), newest));
        boolean wholePartitions = mode instanceof WriteMode.Dynamic
                || table.structure().spec().fields().stream()
                        .filter(field -> field.kind() == PartitionField.Kind.IDENTITY)
                        .map(PartitionField::sourceId)
                        .toList()
                        .containsAll(overwrite.condition().columns());
        return untouchedSince
                && overwrite.added().stream()
                        .allMatch(added -> written.containsKey(added.placement().partitionOnly()))
                && (wholePartitions
                        || overwrite.added().stream()
                                        .mapToLong(NewFragment::rows)
                                        .sum()
                                == removed.stream()
                                        .mapToLong(live -> live.fragment().liveRows())
                                        .sum());
    }
}
