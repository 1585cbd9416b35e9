package dev.varve.internal.expressions;

/** Whether none, some or all rows of a set pass a test. {@link #SOME} is also the answer when it is not known. */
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
