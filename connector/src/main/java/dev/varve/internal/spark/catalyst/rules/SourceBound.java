package dev.varve.internal.spark.catalyst.rules;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.expressions.ValueCover;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.types.DataType;

/**
 * A part of a join condition that compares a column of the target with a value from the source.
 *
 * @param column the target's column, perhaps in a cast
 * @param fromBelow whether a matching row's column is at least the value
 * @param fromAbove whether it is at most the value
 */
record SourceBound(Expression column, Expression value, boolean fromBelow, boolean fromAbove, boolean matchesNull) {
    /** Empty unless the condition compares one of {@code columns} with an expression over {@code source}. */
    static Optional<SourceBound> of(Expression condition, AttributeSet columns, AttributeSet source) {
        if (!(condition instanceof BinaryComparison comparison)) {
            return Optional.empty();
        }
        boolean flipped = isColumn(comparison.right(), columns);
        Expression column = flipped ? comparison.right() : comparison.left();
        Expression value = flipped ? comparison.left() : comparison.right();
        if (!isColumn(column, columns) || !isValue(value, source) || !isOrdered(value.dataType())) {
            return Optional.empty();
        } else if (condition instanceof EqualTo || condition instanceof EqualNullSafe) {
            return Optional.of(new SourceBound(column, value, true, true, condition instanceof EqualNullSafe));
        }
        boolean greater = condition instanceof GreaterThan || condition instanceof GreaterThanOrEqual;
        boolean less = condition instanceof LessThan || condition instanceof LessThanOrEqual;
        return greater || less
                ? Optional.of(new SourceBound(column, value, greater != flipped, less != flipped, false))
                : Optional.empty();
    }

    /** A condition that every row passes which matches a source row, given the source's values. */
    Expression condition(ValueCover values) {
        Stream<Expression> parts = fromBelow && fromAbove
                ? values.listed()
                        .map(this::in)
                        .orElseGet(() -> values.ranges().stream().map(this::between))
                : Stream.of(values.bounds()).filter(ValueBounds::hasValue).map(this::between);
        return Stream.concat(
                        parts,
                        Stream.of(new IsNull(column))
                                .filter(unused -> matchesNull && values.bounds().hasNull()))
                .reduce(Or::new)
                .orElse(Literal.FalseLiteral());
    }

    private Stream<Expression> in(Set<Value> values) {
        return values.isEmpty()
                ? Stream.empty()
                : Stream.of(new InSet(
                        column,
                        ScalaCollections.of(values.stream()
                                        .map(each -> literal(each).value())
                                        .toList())
                                .toSet()));
    }

    private Expression between(ValueBounds range) {
        return new And(
                fromBelow && range.lower() != null
                        ? new GreaterThanOrEqual(column, literal(range.lower()))
                        : Literal.TrueLiteral(),
                fromAbove && range.upper() != null
                        ? new LessThanOrEqual(column, literal(range.upper()))
                        : Literal.TrueLiteral());
    }

    private Literal literal(Value constant) {
        DataType type = value.dataType();
        return new Literal(
                SparkValues.row(List.of(constant), List.of(SparkTypes.type("bound", type)))
                        .get(0, type),
                type);
    }

    /** Only a cast that cannot fail, because the bound is also tested on rows that the join would not have compared. */
    private static boolean isColumn(Expression expression, AttributeSet columns) {
        return expression instanceof Cast cast
                ? cast.child() instanceof Attribute
                        && isColumn(cast.child(), columns)
                        && Cast.canUpCast(cast.child().dataType(), cast.dataType())
                : expression instanceof Attribute column && columns.contains(column);
    }

    private static boolean isValue(Expression expression, AttributeSet source) {
        return expression.deterministic()
                && !expression.references().isEmpty()
                && expression.references().subsetOf(source)
                && Plans.nodes(expression)
                        .noneMatch(node -> node instanceof Unevaluable && !(node instanceof Attribute));
    }

    /** A floating-point type does not count, because a set of values would tell 0.0 from -0.0. */
    private static boolean isOrdered(DataType sparkType) {
        try {
            Type type = SparkTypes.type("bound", sparkType);
            return type.isOrdered() && !type.isFloating();
        } catch (VarveException notAColumnType) {
            return false;
        }
    }
}
