package dev.varve.internal.config;

import java.util.EnumSet;
import java.util.Set;

/** The kinds of statement that take options. */
public enum OptionUse {
    QUERY("A batch read"),
    STREAM("A stream"),
    CHANGES("A batch read of the change feed"),
    CHANGES_STREAM("A stream of the change feed"),
    SYSTEM_TABLE("A system table"),
    APPEND("An append"),
    OVERWRITE("An overwrite"),
    /** The write that creates or replaces a whole table. */
    CREATE("A write that creates or replaces the whole table"),
    /** A streaming write, which is also an append or an overwrite. */
    SINK("A streaming write"),
    UPDATE_OR_DELETE("An UPDATE, DELETE or TRUNCATE"),
    MERGE("A MERGE");

    private final String subject;

    OptionUse(String subject) {
        this.subject = subject;
    }

    static Set<OptionUse> reads() {
        return EnumSet.range(QUERY, SYSTEM_TABLE);
    }

    static Set<OptionUse> writes() {
        return EnumSet.range(APPEND, SINK);
    }

    /** The words with which an error message names this kind of statement. */
    String subject() {
        return subject;
    }
}
