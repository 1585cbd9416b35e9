package dev.varve.internal.data;

import java.io.Serializable;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Expressions over rows, which the driver can send to executors. */
public interface RowProjection extends Serializable {
    /** Returns a function that evaluates the expressions. Its result is valid until it is called again. */
    Function<InternalRow, UnsafeRow> compile();
}
