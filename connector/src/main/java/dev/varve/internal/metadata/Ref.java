package dev.varve.internal.metadata;

import java.util.Objects;

/** A name for a snapshot. A branch moves with each write to it; a tag never moves. */
public record Ref(Kind kind, Snapshot snapshot) {
    public enum Kind {
        BRANCH,
        TAG
    }

    public Ref {
        Objects.requireNonNull(kind);
        Objects.requireNonNull(snapshot);
    }
}
