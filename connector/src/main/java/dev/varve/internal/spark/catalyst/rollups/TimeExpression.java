package dev.varve.internal.spark.catalyst.rollups;

import java.time.ZoneId;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * An expression that depends only on the event time and never decreases as that increases, such as {@code date(ts)}.
 */
public record TimeExpression(Expression expression) {
    /** Empty for the struct that {@code window(ts, duration)} gives, which cannot be cast to a time. */
    public Optional<TimeExpression> castTo(DataType type, ZoneId zone) {
        return expression.dataType() instanceof StructType
                ? Optional.empty()
                : Optional.of(new TimeExpression(new Cast(expression, type, Option.apply(zone.getId()))));
    }

    /** The event time and the result are in Spark's internal form. */
    public @Nullable Object evaluate(Object eventTime) {
        return expression.eval(new GenericInternalRow(new Object[] {eventTime}));
    }

    /** Whether the expression has a greater value at the later event time than at the earlier one. */
    public boolean increases(Object earlier, Object later) {
        Object before = evaluate(earlier);
        Object after = evaluate(later);
        return before != null
                && after != null
                && TypeUtils.getInterpretedOrdering(expression.dataType()).lt(before, after);
    }
}
