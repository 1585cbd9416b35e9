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

/** The errors for a statement that conflicts with another commit. */
public final class ConflictErrors {
    private ConflictErrors() {}

    /**
     * The error for a conflict with one version. {@code description} says what that version did, such as "added a
     * column".
     */
    static VarveException withVersion(TableStore store, TableVersion conflicting, String description) {
        String details = conflicting
                .committedSnapshot()
                .map(snapshot -> snapshot.operation()
                        + Optional.ofNullable(snapshot.summary().applicationId())
                                .map(id -> " by " + id)
                                .orElse("") + ", ")
                .orElse("");
        Instant time = Micros.instant(conflicting.committedAt());
        return because(store, "version " + conflicting.version() + " (" + details + "at " + time + ") " + description);
    }

    /**
     * The error for a conflict with the first version after {@code base} that {@code conflicts} accepts. The predicate
     * must accept {@code head}.
     */
    public static VarveException withFirstVersion(
            TableStore store,
            TableVersion base,
            TableVersion head,
            Predicate<TableVersion> conflicts,
            String description) {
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
