package dev.varve.internal.metadata;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives field ids to a Parquet file that has none of Varve's.
 *
 * @param names the file's columns
 * @param constants by field id, the values of columns that the file leaves out, such as Hive-style partitions
 * @param rebase absent if the file's dates and timestamps are read as they are stored
 */
public record ImportMapping(
        List<Name> names,
        Map<Integer, Value> constants,
        @Nullable Rebase rebase) implements Serializable {
    /**
     * How stored times become the table's. It is settled at import, so that no later session's settings change a row.
     * Each member is a time zone's id, and is absent if that step is not taken.
     *
     * @param datetimes where dates and 64-bit timestamps were written in the Julian calendar
     * @param int96 the same for INT96 timestamps
     * @param int96Shift where INT96 timestamps are wall-clock times, as Impala writes them
     */
    public record Rebase(
            @Nullable String datetimes,
            @Nullable String int96,
            @Nullable String int96Shift) implements Serializable {
        public static final Rebase NONE = new Rebase(null, null, null);
    }

    public record Name(String name, int id, List<Name> children) implements Serializable {}
}
