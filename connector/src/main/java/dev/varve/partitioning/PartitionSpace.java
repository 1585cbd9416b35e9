package dev.varve.partitioning;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** The ordered set of partitions that one column divides a table into, and the rules for writing them. */
public sealed interface PartitionSpace extends Serializable permits TimeSpace, ListSpace {
    /** Reads a definition that {@link #toJson} wrote. An unknown kind or field is an error. */
    static PartitionSpace fromJson(String definition) {
        return SpaceJson.read(definition);
    }

    /** The definition of this space, as a JSON object. */
    default String toJson() {
        return SpaceJson.write(this);
    }

    /** {@code time} or {@code list}. */
    String kind();

    /** The name of the top-level column that decides a row's partition. */
    String column();

    /** Whether one job may write several partitions. */
    boolean allowWindow();

    /** Reads the key of one of this space's partitions. */
    PartitionKey key(String text);

    /**
     * Parses {@code first..last} or one key. Any window may be read, but a window that is to be written must also pass
     * {@link #check}.
     */
    Window window(String text);

    /**
     * Checks that a job may write {@code window}. Fails if the window is null, if it has partitions that this space
     * lacks, or if it has several partitions and {@link #allowWindow} is false.
     *
     * @param table the table's name, for the message
     */
    void check(@Nullable Window window, String table);

    /** Whether {@link #check} accepts the same windows in both spaces, so that one job can write both tables. */
    boolean compatible(PartitionSpace other);

    /**
     * A Spark SQL condition, in parentheses, that holds for exactly the rows of {@code window}. Names and values are
     * quoted, and it means the same in every session time zone.
     */
    String rowFilter(Window window);
}
