package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.rowlevel.RowLevelWrite;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Removes the shuffle before an update's write if the rows already arrive fragment by fragment. They do when the other
 * side of every join is broadcast. The writer accepts any distribution, so a wrong guess only produces more files.
 */
final class SkipUpdateShuffle extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan instanceof WriteDelta write
                && write.write().isDefined()
                && write.write().get() instanceof RowLevelWrite statement
                && !statement.inserts()
                && write.query() instanceof Sort sort
                && sort.child() instanceof RebalancePartitions shuffle
                && streamsFromScan(shuffle.child())) {
            return (LogicalPlan)
                    write.withNewQuery(sort.withNewChildren(ScalaCollections.of(List.of(shuffle.child()))));
        }
        return plan;
    }

    private static boolean streamsFromScan(LogicalPlan plan) {
        if (plan instanceof Join join) {
            return (join.joinType() == Inner$.MODULE$ || join.joinType() == LeftOuter$.MODULE$)
                    && Joins.isBroadcast(join.right(), join.hint().rightHint())
                    && (join.joinType() == LeftOuter$.MODULE$
                            || join.hint().rightHint().isDefined()
                            || Joins.bytes(join.right()).compareTo(Joins.bytes(join.left())) <= 0)
                    && streamsFromScan(join.left());
        }
        return plan instanceof DataSourceV2ScanRelation
                || ((plan instanceof MergeRows
                                || plan instanceof Project
                                || plan instanceof org.apache.spark.sql.catalyst.plans.logical.Filter)
                        && streamsFromScan(plan.children().head()));
    }
}
