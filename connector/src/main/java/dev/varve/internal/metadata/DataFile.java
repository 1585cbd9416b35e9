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
 * @param fields the ids of its top-level columns, including hidden lineage columns
 * @param dataVersion if several files hold the same cell, readers use the file with the greatest data version. It is
 *     {@link #INHERITED} until the file is committed.
 * @param statement whether an {@code UPDATE} or {@code MERGE} wrote the file. Only such a file advances the
 *     {@code _updated_at_version} of its rows.
 * @param imported how to read a file that another program wrote
 * @param shredded whether Varve wrote the file and shredded a {@code VARIANT} column in it
 * @param indexed the ids of the fields for which the file has a search index
 */
public record DataFile(
        String path,
        long size,
        ByteRange footer,

        @JsonSerialize(using = FieldIdsJson.Writer.class) @JsonDeserialize(using = FieldIdsJson.Reader.class)
        List<Integer> fields,

        long dataVersion,
        boolean statement,
        @Nullable ImportMapping imported,
        List<Integer> indexed,
        boolean shredded)
        implements Serializable {

    /** A placeholder for a number that is not known until the commit, such as a version or an id. */
    public static final long INHERITED = -1;

    public DataFile {
        fields = List.copyOf(fields);
        indexed = List.copyOf(indexed);
    }

    /** A file that is not imported, and has neither a search index nor a shredded column. */
    public static DataFile plain(
            String path, long size, ByteRange footer, List<Integer> fields, long dataVersion, boolean statement) {
        return new DataFile(path, size, footer, fields, dataVersion, statement, null, List.of(), false);
    }

    /** Replaces an {@link #INHERITED} data version with {@code version}. */
    DataFile inheriting(long version) {
        return dataVersion == INHERITED
                ? new DataFile(path, size, footer, fields, version, statement, imported, indexed, shredded)
                : this;
    }
}
