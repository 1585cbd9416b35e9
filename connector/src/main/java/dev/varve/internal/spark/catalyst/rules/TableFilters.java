package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.session.BackedByTable;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/** Finds and rewrites the filters that lie directly on tables of one kind. */
record TableFilters(Class<? extends BackedByTable> kind) {
    /** Includes change feeds and system tables. */
    static final TableFilters OF_ANY_TABLE = new TableFilters(BackedByTable.class);

    /** Leaves out change feeds, on which a new bound could make a read fail. */
    static final TableFilters OF_DATA = new TableFilters(VarveTable.class);

    Stream<Filter> in(LogicalPlan plan) {
        return Plans.nodes(plan)
                .flatMap(node ->
                        node instanceof Filter filter && isOfKind(filter.child()) ? Stream.of(filter) : Stream.empty());
    }

    /** Replaces the conjuncts of each such filter. */
    LogicalPlan rewrite(LogicalPlan plan, UnaryOperator<List<Expression>> change) {
        return replace(plan, filter -> {
            List<Expression> conjuncts = Plans.conjuncts(filter.condition());
            List<Expression> changed = change.apply(conjuncts);
            return changed.equals(conjuncts)
                    ? filter
                    : new Filter(changed.stream().reduce(And::new).orElseThrow(), filter.child());
        });
    }

    LogicalPlan replace(LogicalPlan plan, Function<Filter, LogicalPlan> change) {
        return plan instanceof Filter filter && isOfKind(filter.child())
                ? change.apply(filter)
                : Plans.mapChildren(plan, child -> replace(child, change));
    }

    private boolean isOfKind(LogicalPlan plan) {
        LogicalPlan source = plan instanceof DataSourceV2ScanRelation scan ? scan.relation() : plan;
        if (!(source instanceof DataSourceV2Relation relation)) {
            return false;
        }
        Table table = relation.table() instanceof RowLevelOperationTable changed ? changed.table() : relation.table();
        return kind.isInstance(table);
    }
}
