package dev.varve.internal.spark.systemtables;

import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.VersionHistory;
import dev.varve.internal.table.TableState;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The snapshots that a table still keeps. */
public final class History {
    private History() {}

    /**
     * The snapshots of every ref in every kept version, oldest first. Versions are read as the stream is consumed. A
     * snapshot first shows in the version that committed it, or else in the oldest kept version.
     */
    public static Stream<Snapshot> snapshots(TableState table) {
        Set<Long> seen = new HashSet<>();
        return versions(table, 0)
                .flatMap(version -> distinct(version.refs().values().stream().map(Ref::snapshot)).stream())
                .filter(snapshot -> seen.add(snapshot.id()));
    }

    /** The snapshots newer than {@code after} that the table's ref has pointed to, oldest first. */
    public static List<Snapshot> ofRef(TableState table, long after) {
        return distinct(versions(table, after)
                .flatMap(version -> version.snapshot(table.ref()).stream())
                .filter(snapshot -> snapshot.id() > after));
    }

    static Stream<TableVersion> versions(TableState table, long from) {
        VersionHistory history = table.history();
        return history.range(Math.max(from, history.floor()), table.version().version());
    }

    private static List<Snapshot> distinct(Stream<Snapshot> snapshots) {
        Map<Long, Snapshot> byId = new TreeMap<>();
        snapshots.forEach(snapshot -> byId.put(snapshot.id(), snapshot));
        return List.copyOf(byId.values());
    }
}
