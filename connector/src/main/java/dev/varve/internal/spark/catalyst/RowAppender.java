package dev.varve.internal.spark.catalyst;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.RowToColumnConverter;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructType;

/** Appends rows to column vectors, with Spark's own converter. */
public final class RowAppender {
    private final RowToColumnConverter converter;

    public RowAppender(StructType rowType) {
        converter = new RowToColumnConverter(rowType);
    }

    public void append(InternalRow row, WritableColumnVector[] vectors) {
        converter.convert(row, vectors);
    }
}
