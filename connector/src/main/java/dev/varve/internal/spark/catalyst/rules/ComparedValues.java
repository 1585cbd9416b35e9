package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/**
 * A condition that compares one expression with constants, as the ranges of that expression's values that pass.
 *
 * @param ranges in ascending order
 */
record ComparedValues(Expression subject, List<Range> ranges) {
    /** An absent end leaves the range open on that side. */
    record Range(
            @Nullable Value lower,
            boolean includesLower,
            @Nullable Value upper,
            boolean includesUpper) {
        static Range between(Value lower, Value upper) {
            return new Range(lower, true, upper, true);
        }

        boolean startsAfter(Value value) {
            return lower != null && value.compareTo(lower) < (includesLower ? 0 : 1);
        }

        boolean endsBefore(Value value) {
            return upper != null && value.compareTo(upper) > (includesUpper ? 0 : -1);
        }
    }

    /** Empty for any other condition, and unless the values are numbers, times, or texts without a collation. */
    static Optional<ComparedValues> of(Expression condition) {
        List<Expression> operands = ScalaCollections.list(condition.children());
        boolean compares = condition instanceof BinaryComparison
                || condition instanceof StartsWith
                || condition instanceof In
                || condition instanceof InSet;
        if (!compares || !isComparable(operands.get(0).dataType())) {
            return Optional.empty();
        } else if (condition instanceof InSet in) {
            return oneOf(in.child(), ScalaCollections.stream(in.hset()));
        } else if (condition instanceof In in) {
            return operands.stream().skip(1).allMatch(Literal.class::isInstance)
                    ? oneOf(in.value(), operands.stream().skip(1).map(each -> ((Literal) each).value()))
                    : Optional.empty();
        }
        boolean mirrored = operands.get(0) instanceof Literal && condition instanceof BinaryComparison;
        if (!(operands.get(mirrored ? 0 : 1) instanceof Literal literal) || literal.value() == null) {
            return Optional.empty();
        }
        return Optional.of(new ComparedValues(
                operands.get(mirrored ? 1 : 0), List.of(range(condition, SparkValues.of(literal.value()), mirrored))));
    }

    private static Range range(Expression condition, Value value, boolean mirrored) {
        if (condition instanceof EqualTo || condition instanceof EqualNullSafe) {
            return Range.between(value, value);
        } else if (value instanceof Value.Bytes prefix && condition instanceof StartsWith) {
            // No UTF-8 text has this byte.
            return Range.between(value, new Value.Bytes(ArrayUtils.add(prefix.value(), (byte) 0xff)));
        }
        boolean inclusive = condition instanceof LessThanOrEqual || condition instanceof GreaterThanOrEqual;
        boolean isUpper = (condition instanceof LessThan || condition instanceof LessThanOrEqual) != mirrored;
        return isUpper ? new Range(null, false, value, inclusive) : new Range(value, inclusive, null, false);
    }

    private static Optional<ComparedValues> oneOf(Expression subject, Stream<Object> values) {
        return Optional.of(new ComparedValues(
                subject,
                values.filter(Objects::nonNull)
                        .map(SparkValues::of)
                        .sorted()
                        .map(value -> Range.between(value, value))
                        .toList()));
    }

    private static boolean isComparable(DataType type) {
        return type instanceof NumericType || TimeStep.isTime(type) || type.equals(DataTypes.StringType);
    }
}
