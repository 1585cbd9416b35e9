package dev.varve.internal.metadata;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Maps the columns of an imported Parquet file to the table's field ids.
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
     * How to convert the file's dates and timestamps when reading them. The import fixes this, so the Spark settings of
     * a later reader cannot change a row. Each member is the id of the time zone to convert in, and is absent if that
     * conversion is not needed.
     *
     * @param datetimes present if dates and 64-bit timestamps were written in the Julian calendar
     * @param int96 present if INT96 timestamps were written in the Julian calendar
     * @param int96Shift present if INT96 timestamps are wall-clock times, as Impala writes them
     */
    public record Rebase(
            @Nullable String datetimes,
            @Nullable String int96,
            @Nullable String int96Shift) implements Serializable {
        public static final Rebase NONE = new Rebase(null, null, null);
    }

    public record Name(String name, int id, List<Name> children) implements Serializable {}
}
