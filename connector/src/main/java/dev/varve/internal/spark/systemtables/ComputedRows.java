package dev.varve.internal.spark.systemtables;

import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A scan of rows that the driver has computed. Cells are plain Java values, such as strings, numbers, instants and
 * lists.
 */
public record ComputedRows(StructType readSchema, List<Row> values) implements LocalScan {
    @Override
    public InternalRow[] rows() {
        return Conversions.internalRows(readSchema, values);
    }

    @Override
    public String description() {
        return values.size() + " rows";
    }

    public static Row row(@Nullable Object... cells) {
        return RowFactory.create(Arrays.stream(cells)
                .map(cell -> cell instanceof List<?> list ? ScalaCollections.of(list) : cell)
                .toArray());
    }
}
