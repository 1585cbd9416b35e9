package dev.varve.internal.spark.systemtables;

import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The snapshots that a table still keeps. */
public final class History {
    private History() {}

    /** The snapshots of every ref in every kept version, oldest first. */
    public static List<Snapshot> snapshots(TableState table) {
        return distinct(versions(table, 0)
                .flatMap(version -> version.refs().values().stream())
                .map(Ref::snapshot));
    }

    /** The snapshots newer than {@code after} that the table's ref has pointed to, oldest first. */
    public static List<Snapshot> ofRef(TableState table, long after) {
        return distinct(versions(table, after)
                .flatMap(version -> version.snapshot(table.ref()).stream())
                .filter(snapshot -> snapshot.id() > after));
    }

    private static Stream<TableVersion> versions(TableState table, long from) {
        return LongStream.rangeClosed(
                        Math.max(from, table.store().floor()), table.version().version())
                .mapToObj(table.store()::read);
    }

    private static List<Snapshot> distinct(Stream<Snapshot> snapshots) {
        Map<Long, Snapshot> byId = new TreeMap<>();
        snapshots.forEach(snapshot -> byId.put(snapshot.id(), snapshot));
        return List.copyOf(byId.values());
    }
}
