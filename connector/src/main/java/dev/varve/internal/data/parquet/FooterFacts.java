package dev.varve.internal.data.parquet;

import dev.varve.internal.data.TableAccess;
import dev.varve.internal.metadata.DataFile;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;

/** Reads from the footer of a file that Varve wrote what its manifest entry does not say. */
public final class FooterFacts {
    private FooterFacts() {}

    /**
     * The ids of all fields, nested ones included,. The file must hold {@code rows} rows.
     */
    public static List<Integer> fieldIds(TableAccess table, DataFile file, long rows) {
        return read(table, file, rows, input -> idsIn(input.schema()).toList());
    }

    /** The size of all the file's search indexes. */
    public static long searchIndexBytes(TableAccess table, DataFile file, long rows) {
        return read(
                table, file, rows, input -> input.searchIndex().orElseThrow().bytes());
    }

    private static <T> T read(TableAccess table, DataFile file, long rows, Function<ParquetInput, T> fact) {
        try (FileBytes bytes = new FileBytes(table, table.paths().resolve(file), file.size());
                ParquetInput input = new ParquetInput(bytes, file, rows, table.configuration())) {
            return fact.apply(input);
        }
    }

    private static Stream<Integer> idsIn(GroupType group) {
        return group.getFields().stream()
                .flatMap(field -> Stream.concat(
                        Stream.ofNullable(field.getId()).map(id -> id.intValue()),
                        field.isPrimitive() ? Stream.empty() : idsIn(field.asGroupType())));
    }
}
