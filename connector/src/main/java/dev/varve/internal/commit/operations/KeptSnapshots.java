package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Schema;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds earlier snapshots whose files are sure to exist. */
public final class KeptSnapshots {
    private KeptSnapshots() {}

    /**
     * Finds the snapshot with this id. If that version made no snapshot, it returns main's snapshot at that version. It
     * fails unless a ref or an export holds the snapshot, or its version has not expired.
     */
    public static Snapshot find(TableStore store, TableVersion head, long id) {
        return find(store, head, id, schema -> {});
    }

    /** Finds the snapshot in the same way, and makes its schema available to {@code next}. */
    static Snapshot find(VersionBuilder next, long id) {
        return find(next.store(), next.head(), id, next::offerSchema);
    }

    private static Snapshot find(TableStore store, TableVersion head, long id, Consumer<Schema> olderSchema) {
        return Stream.concat(head.refs().values().stream().map(Ref::snapshot), head.exports().values().stream())
                .filter(snapshot -> snapshot.id() == id)
                .findFirst()
                .orElseGet(() -> {
                    TableVersion version = store.read(id);
                    Snapshot snapshot = version.committedSnapshot().orElseGet(version::main);
                    olderSchema.accept(version.structure().schema(snapshot.schemaId()));
                    return snapshot;
                });
    }
}
