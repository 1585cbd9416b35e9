package dev.varve.internal.metadata;

import java.util.Locale;

/** What a commit did, as its snapshot records it. */
public enum OperationKind {
    CREATE,
    REPLACE,
    ALTER,
    APPEND,
    IMPORT,
    OVERWRITE,
    UPDATE,
    DELETE,
    MERGE,
    REWRITE,
    REWRITE_MANIFESTS,
    ROLLBACK,
    FAST_FORWARD;

    /** The name in version files and in {@code t.snapshots}. */
    public String storedName() {
        return name().toLowerCase(Locale.ROOT);
    }
}
