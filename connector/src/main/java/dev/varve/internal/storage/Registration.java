package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a catalog holds a table, as far as reads and commits must know. The default methods describe a table that is just
 * a folder: creating a version's file is what commits it.
 */
public interface Registration {
    /** A table that is used by its path, or that belongs to its catalog. */
    Registration FOLDER = new Registration() {};

    /** A table to which a catalog only gives a name. */
    Registration EXTERNAL = new Registration() {
        @Override
        public boolean isExternal() {
            return true;
        }
    };

    /** A version that a catalog's database has committed, with the content of its file. */
    @SuppressWarnings("ArrayRecordComponent")
    record Commit(long version, byte[] bytes) {}

    /** Whether dropping the table leaves its files in place. */
    default boolean isExternal() {
        return false;
    }

    /** Whether new versions announce {@link Features#CATALOG_COMMITS}, which keeps all other writers out. */
    default boolean keepsOtherWritersOut() {
        return false;
    }

    /** Whether two commits can race for one version file, so that the storage must let only one of them create it. */
    default boolean racesInFolder() {
        return true;
    }

    /** Fails if a commit that is made in this way must not follow {@code head}. */
    default void checkWritable(TableVersion head, String location) {
        if (head.isCommittedByCatalog()) {
            throw VarveException.of(
                    "VARVE_CATALOG_COMMITS",
                    "Cannot change the table at " + location + " from here: a jdbc catalog decides its commits.",
                    "Use the table's name in that catalog, or call unregister_table there. If that catalog no longer has the table, call register_table with force => true.");
        }
    }

    /** The newest commit, if it is later than this version. The folder may not have its file yet. */
    default Optional<Commit> commitAfter(TableVersion version) {
        return Optional.empty();
    }

    /**
     * Commits a version, with the guarantees of {@link VersionPublisher#publish}.
     *
     * @param parent the version before it, or null for a new table
     * @param folder creates the version's file
     */
    default boolean publish(
            TableStore store, @Nullable TableVersion parent, TableVersion version, VersionPublisher folder) {
        return folder.publish(version);
    }

    /** The error for a table whose first version under a catalog is in the folder, but whose name may not be stored. */
    static VarveException nameUnknown(String location, Throwable cause) {
        return ErrorKind.COMMIT_UNKNOWN.error(
                "The table at " + location + " is whole, but it is not known whether the catalog stored its name: "
                        + cause.getMessage(),
                "If the catalog lacks the name, call register_table for that location with force => true.",
                cause);
    }
}
