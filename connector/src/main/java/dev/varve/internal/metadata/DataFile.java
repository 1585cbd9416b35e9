package dev.varve.internal.metadata;

import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file that holds some top-level columns of a fragment.
 *
 * @param footer the file's tail: page indexes, bloom filters and the footer, up to the last byte
 * @param fields the ids of its top-level columns, spilled lineage included
 * @param dataVersion decides which file a cell comes from: the greatest wins. {@link #INHERITED} until committed.
 * @param statement whether an {@code UPDATE} or {@code MERGE} wrote it, so that it counts towards
 *     {@code _updated_at_version}
 * @param imported how to read a file that another program wrote
 */
public record DataFile(
        String path,
        long size,
        ByteRange footer,

        @JsonSerialize(using = FieldIdsJson.Writer.class) @JsonDeserialize(using = FieldIdsJson.Reader.class)
        List<Integer> fields,

        long dataVersion,
        boolean statement,
        @Nullable ImportMapping imported)
        implements Serializable {

    /** Stands for a number that the commit supplies. */
    public static final long INHERITED = -1;

    public DataFile {
        fields = List.copyOf(fields);
    }

    /** This file, with {@code version} as its data version unless it states one. */
    DataFile inheriting(long version) {
        return dataVersion == INHERITED ? new DataFile(path, size, footer, fields, version, statement, imported) : this;
    }
}
