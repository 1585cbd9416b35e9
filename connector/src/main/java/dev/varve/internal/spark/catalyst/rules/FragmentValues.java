package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.scan.MetadataAggregates;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DateFormatClass;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Hour;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Quarter;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.TimestampType;

/** Evaluates expressions for whole fragments, where metadata proves that all of a fragment's rows give the same result. */
final class FragmentValues {
    private final ScanChain chain;
    private final MetadataAggregates metadata;

    FragmentValues(ScanChain chain) {
        this.chain = chain;
        TableState table = chain.scan().spec().table();
        metadata = new MetadataAggregates(table.structure(), table.schema());
    }

    /**
     * Returns what gives the expression's value for a fragment, or empty if its rows may differ. The expression must be
     * deterministic, and written in terms of the scan's columns. Empty if metadata can never tell.
     */
    Optional<Function<LiveFragment, Optional<Value>>> of(Expression expression) {
        List<Attribute> input = ScalaCollections.list(expression.references().toSeq());
        // The bounds of a floating-point column do not tell 0.0 from -0.0.
        List<Field> columns = input.stream()
                .flatMap(column -> chain.column(column).stream())
                .filter(column -> !column.type().isFloating())
                .toList();
        if (columns.size() < input.size() || !TaskExpressions.isEvaluable(expression)) {
            return Optional.empty();
        }
        Predicate<LiveFragment> isConstant = constancy(expression);
        Expression bound = Plans.bind(expression, input);
        List<Type> types = columns.stream().map(Field::type).toList();
        return Optional.of(fragment -> {
            try {
                if (!isConstant.test(fragment)) {
                    return Optional.empty();
                }
                List<Value> anyRow = columns.stream()
                        .map(column -> anyValue(fragment, column))
                        .toList();
                return Optional.of(SparkValues.of(bound.eval(SparkValues.row(anyRow, types))));
            } catch (Exception cannotBeEvaluated) {
                // The fragment is read, and Spark raises the error if a row makes it due.
                return Optional.empty();
            }
        });
    }

    private Value anyValue(LiveFragment fragment, Field column) {
        ValueBounds bounds = metadata.bounds(fragment, column.id());
        return bounds.hasValue() ? Objects.requireNonNull(bounds.lower()) : Value.ofNull();
    }

    private Predicate<LiveFragment> constancy(Expression expression) {
        if (expression instanceof Attribute column) {
            return testing(column, bounds -> bounds.constant().isPresent());
        }
        Predicate<LiveFragment> byArguments = ScalaCollections.stream(expression.children())
                .map(this::constancy)
                .reduce(Predicate::and)
                .orElse(fragment -> true);
        return TimeFunction.of(bucketOf(expression))
                .map(function ->
                        testing(function.column(), function::isConstant).or(byArguments))
                .orElse(byArguments);
    }

    /** For a function that repeats, such as {@code month}, the period throughout which it stays the same. */
    private static Expression bucketOf(Expression expression) {
        if (expression instanceof Month || expression instanceof Quarter) {
            return new TruncDate(expression.children().head(), text("month"));
        }
        return expression instanceof Hour hour && hour.child().dataType() instanceof TimestampType
                ? new DateFormatClass(hour.child(), text("yyyy-MM-dd HH"), hour.timeZoneId())
                : expression;
    }

    private Predicate<LiveFragment> testing(Attribute column, Predicate<ValueBounds> test) {
        int id = chain.column(column).orElseThrow().id();
        return fragment -> test.test(metadata.bounds(fragment, id));
    }

    private static Literal text(String value) {
        return Literal.create(value, DataTypes.StringType);
    }
}
