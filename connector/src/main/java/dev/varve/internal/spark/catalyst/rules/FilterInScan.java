package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.expressions.Filter;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Hands a scan the conditions above it that it could not translate, so that its reader can test their columns first and decode
 * the other columns only for the rows that pass. The conditions also stay in the plan.
 */
final class FilterInScan extends Rule<LogicalPlan> {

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
                chain.conditions().stream().filter(TaskExpressions::isEvaluable).toList());
        while (!conjuncts.isEmpty() && chain.isKnownToScan(conjuncts.get(conjuncts.size() - 1))) {
            conjuncts.remove(conjuncts.size() - 1);
        }
        return conjuncts.stream()
                .reduce(And::new)
                .map(condition -> opaque(chain, condition))
                .orElse(Filter.all());
    }

    private static Filter opaque(ScanChain chain, Expression condition) {
        TaskExpressions detached = TaskExpressions.of(chain, List.of(condition));
        return new Filter.Opaque(detached.fields(), detached, detached.sql());
    }
}
