package dev.varve.internal.commit.conflicts;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Micros;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** The failure of a statement that another commit got in the way of. */
public final class ConflictErrors {
    private ConflictErrors() {}

    /** Blames one commit. {@code description} completes the sentence "version 7 ...". */
    static VarveException withVersion(TableStore store, TableVersion conflicting, String description) {
        String details = conflicting.committedSnapshot()
                .map(snapshot -> snapshot.operation()
                        + Optional.ofNullable(snapshot.summary().applicationId())
                                .map(id -> " by " + id)
                                .orElse("") + ", ")
                .orElse("");
        Instant time = Micros.instant(conflicting.committedAt());
        return because(store, "version " + conflicting.version() + " (" + details + "at " + time + ") " + description);
    }

    /** Blames the first commit after {@code base} of which {@code conflicts} is true, as it is of {@code head}. */
    public static VarveException withFirstVersion(
            TableStore store, TableVersion base, TableVersion head, Predicate<TableVersion> conflicts, String description) {
        TableVersion conflicting = LongStream.range(Math.max(base.version() + 1, store.floor()), head.version())
                .mapToObj(store::read)
                .filter(conflicts)
                .findFirst()
                .orElse(head);
        return withVersion(store, conflicting, description);
    }

    public static VarveException because(TableStore store, String reason) {
        return ErrorKind.CONFLICT.error(
                "Cannot commit to " + store.paths().root() + ": while this statement ran, " + reason + ".",
                "Nothing was changed, and it is safe to run the statement again.");
    }
}
