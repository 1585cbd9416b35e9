package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.RowProjection;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.scan.ScanSpec;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Expressions over some columns of a scan, in a form that the scan's tasks can evaluate. Attributes are matched to columns
 * by position, because the parts of a variant share one id.
 */
record TaskExpressions(List<Expression> expressions, List<Attribute> input, List<Field> fields)
        implements RowCondition, RowProjection {
    private static final int MAX_EXPLAINED_CHARACTERS = 300;

    /** The expressions must be written in terms of the scan's columns, and must be {@link #isEvaluable evaluable}. */
    static TaskExpressions of(ScanChain chain, List<Expression> expressions) {
        ScanSpec spec = chain.scan().spec();
        List<Field> columns = new ArrayList<>();
        List<Attribute> input = new ArrayList<>();
        Map<ExprId, Attribute> replacements = new HashMap<>();
        List<AttributeReference> output = ScalaCollections.list(chain.relation().output());
        for (int i = 0; i < output.size(); i++) {
            AttributeReference column = output.get(i);
            if (expressions.stream().anyMatch(each -> each.references().contains(column))) {
                // Two scans with the same expressions must be equal, or Spark would not reuse the result of one for the
                // other.
                Attribute neutral = column.withExprId(ExprId.apply(-2L - columns.size()))
                        .withQualifier(ScalaCollections.of(List.<String>of()));
                columns.add(spec.table().typed(spec.columns().get(i)));
                input.add(neutral);
                replacements.put(column.exprId(), neutral);
            }
        }
        return new TaskExpressions(
                expressions.stream()
                        .map(each -> Plans.replace(
                                each,
                                node -> Optional.ofNullable(
                                        node instanceof Attribute column ? replacements.get(column.exprId()) : null)))
                        .toList(),
                List.copyOf(input),
                List.copyOf(columns));
    }

    /** Whether a task can evaluate a deterministic expression by itself. It cannot run a subquery or a Python function. */
    static boolean isEvaluable(Expression expression) {
        return Plans.nodes(expression)
                .noneMatch(node -> node instanceof PlanExpression
                        || node instanceof DynamicPruning
                        || (node instanceof Unevaluable && !(node instanceof AttributeReference)));
    }

    String sql() {
        return StringUtils.abbreviate(
                expressions.stream().map(Expression::sql).collect(Collectors.joining(", ")), MAX_EXPLAINED_CHARACTERS);
    }

    @Override
    public Set<Integer> columns() {
        return fields.stream().map(Field::id).collect(Collectors.toSet());
    }

    /** There must be one expression, which is a condition. */
    @Override
    public Predicate<InternalRow> bind(List<Field> given) {
        return Plans.compile(
                expressions.get(0),
                given.stream().map(field -> input.get(fields.indexOf(field))).toList());
    }

    @Override
    public Function<InternalRow, UnsafeRow> compile() {
        return UnsafeProjection.create(ScalaCollections.of(expressions), ScalaCollections.of(input))::apply;
    }
}
