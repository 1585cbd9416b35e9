package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import java.util.stream.Stream;

/** Finds earlier snapshots whose files are sure to exist. */
final class KeptSnapshots {
    private KeptSnapshots() {}

    /**
     * Finds the snapshot with this id. If that version made no snapshot, it returns main's snapshot at that version. It
     * fails unless a ref or an export holds the snapshot, or its version has not expired. It also makes the snapshot's
     * schema available to {@code next}.
     */
    static Snapshot find(VersionBuilder next, long id) {
        TableVersion head = next.head();
        return Stream.concat(head.refs().values().stream().map(Ref::snapshot), head.exports().values().stream())
                .filter(snapshot -> snapshot.id() == id)
                .findFirst()
                .orElseGet(() -> {
                    TableVersion version = next.store().read(id);
                    Snapshot snapshot = version.committedSnapshot().orElseGet(version::main);
                    next.offerSchema(version.structure().schema(snapshot.schemaId()));
                    return snapshot;
                });
    }
}
