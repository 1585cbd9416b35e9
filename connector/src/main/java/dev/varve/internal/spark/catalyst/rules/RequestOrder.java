package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.session.OptimizationSwitches;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Finds the order or grouping that a query needs from each Varve scan, and asks the scan for only that. */
final class RequestOrder extends Rule<LogicalPlan> {

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return ScanChain.readsVarve(plan) && OptimizationSwitches.ORDER.isOn(SparkSession.active())
                ? visit(plan, OptionalInt.empty())
                : plan;
    }

    /** If the query needs only this node's first rows, {@code limit} is their number. */
    private static LogicalPlan visit(LogicalPlan node, OptionalInt limit) {
        Optional<LogicalPlan> rewritten = Optional.empty();
        if (node instanceof Sort sort) {
            rewritten = ScanChain.at(sort.child())
                    .flatMap(chain -> sort.global() && limit.isPresent()
                            ? SortRequests.top(sort, chain, limit.getAsInt())
                            : SortRequests.sort(sort, chain));
        } else if (node instanceof Filter filter && filter.child() instanceof Window window) {
            rewritten = TopPerKeyRequests.window(filter.condition(), window)
                    .map(child -> filter.withNewChildren(ScalaCollections.of(List.of(child))));
        } else if (node instanceof Window window) {
            rewritten = GroupRequests.window(window);
        } else if (node instanceof Aggregate aggregate) {
            rewritten = TopPerKeyRequests.aggregate(aggregate).or(() -> GroupRequests.aggregate(aggregate));
        } else if (node instanceof Join join) {
            rewritten = GroupRequests.join(join);
        }
        OptionalInt childLimit = node instanceof LocalLimit localLimit && localLimit.limitExpr() instanceof Literal rows
                ? OptionalInt.of((Integer) rows.value())
                : node instanceof Project ? limit : OptionalInt.empty();
        return rewritten.orElseGet(() -> Plans.mapChildren(node, child -> visit(child, childLimit)));
    }
}
