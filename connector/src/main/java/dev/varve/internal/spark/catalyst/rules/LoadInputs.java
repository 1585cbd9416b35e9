package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.math.BigInteger;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;

/** What the plan of a write's input tells about it before it runs. */
final class LoadInputs {
    private LoadInputs() {}

    /** Spark's estimate of the size. It is empty if a source does not know its size, or a join makes the estimate meaningless. */
    static OptionalLong bytes(LogicalPlan input) {
        BigInteger unknown = BigInteger.valueOf(SQLConf.get().defaultSizeInBytes());
        boolean known = Plans.nodes(input).noneMatch(Join.class::isInstance)
                && Plans.nodes(input)
                        .filter(node -> node.children().isEmpty())
                        .allMatch(source -> Joins.bytes(source).compareTo(unknown) < 0);
        return known ? OptionalLong.of(Joins.bytes(input).min(unknown).longValue()) : OptionalLong.empty();
    }

    /**
     * The number of tasks that the query sets without dividing the rows by their values, or 0. Spark itself combines small files,
     * and the small results of other shuffles.
     */
    static int statedTasks(LogicalPlan input) {
        if (input instanceof Project || input instanceof Filter || input instanceof Union) {
            return ScalaCollections.stream(input.children())
                    .mapToInt(LoadInputs::statedTasks)
                    .sum();
        } else if (input instanceof Range range && range.numSlices().isDefined()) {
            return (Integer) range.numSlices().get();
        }
        return input instanceof Repartition repartition ? repartition.numPartitions() : 0;
    }

    /** Whether the input is Parquet files or a range, under deterministic projections and filters. */
    static boolean isCheapToReadTwice(LogicalPlan plan) {
        if (plan instanceof Project || plan instanceof Filter) {
            return ScalaCollections.stream(plan.expressions())
                            .allMatch(expression -> expression.deterministic()
                                    && Plans.nodes(expression)
                                            .noneMatch(node -> node instanceof UserDefinedExpression
                                                    || node instanceof PlanExpression))
                    && isCheapToReadTwice(plan.children().head());
        }
        return plan instanceof Range
                || (plan instanceof LogicalRelation source
                        && source.relation() instanceof HadoopFsRelation files
                        && files.fileFormat() instanceof ParquetFileFormat
                        && files.bucketSpec().isEmpty());
    }
}
