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
     * The snapshot with this id, or main's if that version made none. It is either held by a ref or an export, or in a version
     * that has not expired. Its schema is offered to {@code next}.
     */
    static Snapshot find(VersionBuilder next, long id) {
        TableVersion head = next.head();
        return Stream.concat(head.refs().values().stream().map(Ref::snapshot), head.exports().values().stream())
                .filter(snapshot -> snapshot.id() == id)
                .findFirst()
                .orElseGet(() -> {
                    TableVersion version = next.store().read(id);
                    Snapshot snapshot = version.committedSnapshot().orElseGet(version::main);
                    next.offerSchema(version.layout().schema(snapshot.schemaId()));
                    return snapshot;
                });
    }
}
