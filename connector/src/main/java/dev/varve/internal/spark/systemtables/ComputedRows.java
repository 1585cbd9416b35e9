package dev.varve.internal.spark.systemtables;

import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Rows that the driver works out, as a scan. Cells are plain Java values: strings, numbers, instants, lists. */
public record ComputedRows(StructType readSchema, List<Row> values) implements LocalScan {
    @Override
    public InternalRow[] rows() {
        scala.Function1<Object, Object> convert = CatalystTypeConverters.createToCatalystConverter(readSchema);
        return values.stream().map(row -> (InternalRow) convert.apply(row)).toArray(InternalRow[]::new);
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
