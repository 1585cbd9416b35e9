package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.RowCondition;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Hands a scan the conditions above it that it could not translate, so that its reader can test their columns first and decode
 * the other columns only for the rows that pass. The conditions also stay in the plan.
 */
final class FilterInScan extends Rule<LogicalPlan> {
    private static final int MAX_EXPLAINED_CHARACTERS = 300;

    /** A condition whose attributes are matched to columns by position, because the parts of a variant share one id. */
    private record OverColumns(Expression expression, List<Attribute> input, List<Field> fields)
            implements RowCondition {
        @Override
        public Set<Integer> columns() {
            return fields.stream().map(Field::id).collect(Collectors.toSet());
        }

        @Override
        public java.util.function.Predicate<InternalRow> bind(List<Field> given) {
            List<Attribute> ordered = given.stream()
                    .map(field -> input.get(fields.indexOf(field)))
                    .toList();
            BasePredicate compiled = Predicate$.MODULE$.create(expression, ScalaCollections.of(ordered));
            compiled.initialize(0);
            return compiled::eval;
        }
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return ScanChain.adviseScans(plan, FilterInScan::advice);
    }

    /**
     * One condition for the whole chain. It includes the translated conjuncts that come before an untranslated one, because
     * they may guard it, as in {@code kind = 'n' AND int(text) > 5}.
     */
    static Filter advice(ScanChain chain) {
        List<Expression> conjuncts = new ArrayList<>(
                chain.conditions().stream().filter(FilterInScan::isEvaluable).toList());
        while (!conjuncts.isEmpty() && chain.isKnownToScan(conjuncts.get(conjuncts.size() - 1))) {
            conjuncts.remove(conjuncts.size() - 1);
        }
        return conjuncts.stream()
                .reduce(And::new)
                .map(condition -> opaque(chain, condition))
                .orElse(Filter.all());
    }

    /** Whether a task can evaluate a deterministic condition by itself. It cannot run a subquery or a Python function. */
    static boolean isEvaluable(Expression condition) {
        return Plans.nodes(condition)
                .noneMatch(node -> node instanceof PlanExpression
                        || (node instanceof Unevaluable && !(node instanceof AttributeReference)));
    }

    private static Filter opaque(ScanChain chain, Expression condition) {
        List<Field> columns = new ArrayList<>();
        List<Attribute> input = new ArrayList<>();
        Map<ExprId, Attribute> replacements = new HashMap<>();
        List<AttributeReference> output = ScalaCollections.list(chain.relation().output());
        for (int i = 0; i < output.size(); i++) {
            if (condition.references().contains(output.get(i))) {
                Field column = chain.scan()
                        .spec()
                        .table()
                        .typed(chain.scan().spec().columns().get(i));
                // Two scans under the same condition must be equal, or Spark would not reuse the result of one for the
                // other.
                Attribute neutral = output.get(i)
                        .withExprId(ExprId.apply(-2L - columns.size()))
                        .withQualifier(ScalaCollections.of(List.<String>of()));
                columns.add(column);
                input.add(neutral);
                replacements.put(output.get(i).exprId(), neutral);
            }
        }
        Expression bound = replace(condition, replacements);
        return new Filter.Opaque(
                List.copyOf(columns),
                new OverColumns(bound, List.copyOf(input), List.copyOf(columns)),
                StringUtils.abbreviate(bound.sql(), MAX_EXPLAINED_CHARACTERS));
    }

    private static Expression replace(Expression expression, Map<ExprId, Attribute> replacements) {
        return expression instanceof AttributeReference attribute
                ? replacements.getOrDefault(attribute.exprId(), attribute)
                : expression.mapChildren(child -> replace(child, replacements));
    }
}
