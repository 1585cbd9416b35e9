package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.spark.predicates.SearchPredicates;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Lets a scan look up in its search indexes the conditions that Spark does not push down, such as {@code RLIKE}. */
final class UseSearchIndex extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return ScanChain.adviseScans(plan, UseSearchIndex::advice);
    }

    private static Filter advice(ScanChain chain) {
        SearchPredicates predicates = SearchPredicates.of(chain.scan().spec().table());
        if (predicates.searchFields().isEmpty()) {
            return Filter.all();
        }
        SearchConditions conditions = new SearchConditions(chain, predicates);
        return SearchPredicates.searchingPart(Filter.and(
                chain.conditions().stream().map(conditions::translate).toList()));
    }
}
