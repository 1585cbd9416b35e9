package dev.varve.internal.data;

import dev.varve.internal.types.Field;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;

/** A test of rows that runs on executors. */
public interface RowCondition extends Serializable {
    /** The ids of the top-level columns that the test reads. */
    Set<Integer> columns();

    /** The test, for rows that hold {@code layout}, which includes those columns. */
    Predicate<InternalRow> bind(List<Field> layout);
}
