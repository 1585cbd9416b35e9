package dev.varve.internal.data.parquet;

import dev.varve.internal.data.TableAccess;
import dev.varve.internal.metadata.DataFile;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;

/** Reads from a file's footer which fields it holds. */
public final class StoredFieldIds {
    private StoredFieldIds() {}

    /**
     * The ids of all fields, nested ones included, in a file that Varve wrote. The file must hold {@code rows} rows.
     */
    public static List<Integer> of(TableAccess table, DataFile file, long rows) {
        try (FileBytes bytes = new FileBytes(table, table.paths().resolve(file), file.size());
                ParquetInput input = new ParquetInput(bytes, file, rows, table.configuration())) {
            return idsIn(input.schema()).toList();
        }
    }

    private static Stream<Integer> idsIn(GroupType group) {
        return group.getFields().stream()
                .flatMap(field -> Stream.concat(
                        Stream.ofNullable(field.getId()).map(id -> id.intValue()),
                        field.isPrimitive() ? Stream.empty() : idsIn(field.asGroupType())));
    }
}
