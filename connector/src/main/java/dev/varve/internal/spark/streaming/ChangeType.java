package dev.varve.internal.spark.streaming;

import java.util.Locale;

/** What happened to a row in a commit, under the names that Delta's change feed uses. */
public enum ChangeType {
    DELETE,
    UPDATE_PREIMAGE,
    UPDATE_POSTIMAGE,
    INSERT;

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
