package dev.varve.internal.expressions;

/** How many of some rows pass a test. {@link #SOME} promises nothing, and is the answer when in doubt. */
public enum RowsMatching {
    NONE,
    SOME,
    ALL;

    static RowsMatching of(boolean passes) {
        return passes ? ALL : NONE;
    }

    RowsMatching negatedIf(boolean negated) {
        return negated && this != SOME ? of(this == NONE) : this;
    }
}
