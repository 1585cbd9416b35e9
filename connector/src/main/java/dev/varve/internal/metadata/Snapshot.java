package dev.varve.internal.metadata;

import dev.varve.internal.errors.FileErrors;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a ref after one commit.
 *
 * @param id the version that made it
 * @param generation the {@link TableVersion#generation} that its rows belong to
 * @param committedAt in microseconds
 * @param operation the stored name of an {@link OperationKind}, or one that only a later release knows
 * @param rowsChanged false if it holds the same rows as its parent, as it does after maintenance
 * @param manifestList absent if there is no manifest
 * @param transactions for each application id, the greatest transaction version that was committed to these rows
 */
public record Snapshot(
        long id,
        @Nullable Long parentId,
        int schemaId,
        long generation,
        TimeColumns timeColumns,
        long committedAt,
        String operation,
        boolean rowsChanged,
        @Nullable FileRef manifestList,
        SnapshotSummary summary,
        Map<String, Long> transactions) {

    public Snapshot {
        FileErrors.require(parentId == null || parentId < id, "a snapshot is not newer than its parent");
        Objects.requireNonNull(timeColumns);
        Objects.requireNonNull(operation);
        Objects.requireNonNull(summary);
        transactions = Collections.unmodifiableMap(new TreeMap<>(transactions));
    }

    /**
     * Whether {@code other} is this snapshot's parent. Only then do the operation and the summary describe the
     * difference between the two.
     */
    public boolean follows(Snapshot other) {
        return parentId != null && parentId == other.id;
    }

    public boolean wasMadeBy(OperationKind... kinds) {
        return Stream.of(kinds).anyMatch(kind -> kind.storedName().equals(operation));
    }

    public boolean hasSameManifests(Snapshot other) {
        return Objects.equals(manifestList, other.manifestList);
    }
}
