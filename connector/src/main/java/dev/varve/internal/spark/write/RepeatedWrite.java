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

/** Recognises an overwrite, not of a window, that would only put back what the same source gave before. */
final class RepeatedWrite {
    private RepeatedWrite() {}

    /**
     * Whether everything that it replaces or writes to carries the hash. A hash does not say under which condition it
     * was recorded, so unless whole partitions are replaced, the number of rows must be the same too.
     */
    static boolean is(TableState table, WriteMode mode, Overwrite overwrite, String hash) {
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
                .allMatch(marker -> marker.contentVersion()
                        <= written.getOrDefault(marker.placement().partitionOnly(), newest));
        boolean wholePartitions = mode instanceof WriteMode.Dynamic
                || table.layout().spec().fields().stream()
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
