package dev.varve.internal.config;

/** Where a column or a struct member goes among its siblings. */
public sealed interface ColumnPosition {
    record First() implements ColumnPosition {}

    record Last() implements ColumnPosition {}

    record After(String sibling) implements ColumnPosition {}

    static ColumnPosition first() {
        return new First();
    }

    static ColumnPosition last() {
        return new Last();
    }

    static ColumnPosition after(String sibling) {
        return new After(sibling);
    }
}
