package dev.varve.internal.data;

import dev.varve.internal.types.Field;
import java.io.Serializable;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.InternalRow;

/** A condition on rows that the driver can send to executors. */
public interface RowCondition extends Serializable {
    /** The ids of the top-level columns that the condition reads. */
    Set<Integer> columns();

    /** Returns a predicate for rows that consist of these fields. The fields must include all of {@link #columns}. */
    Predicate<InternalRow> bind(List<Field> fields);
}
