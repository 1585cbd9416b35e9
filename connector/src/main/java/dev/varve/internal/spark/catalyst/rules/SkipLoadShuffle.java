package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.writing.InputLayout;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.QueryLocal;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.write.ClusteredWrite;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Range;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.distributions.ClusteredDistribution;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataType;
import scala.Option;
import scala.Some;

/**
 * Removes the shuffle before a large write, and the sort too, if the rows do not need them. To find out, it first reads the
 * partition and sort columns of the input. It does so only if that is cheap and gives the same tasks as the write will have: the
 * input must be Parquet files or a range, under deterministic projections and filters.
 *
 * <p>The writers accept rows in any arrangement and check the order themselves, so a wrong guess cannot harm a result.
 */
final class SkipLoadShuffle extends Rule<LogicalPlan> {
    /** The least input that is worth a look, and the least that justifies an extra fragment, as a share of a full fragment. */
    private static final int FRAGMENT_SHARE = 4;

    /** Spark runs this rule several times on one plan. */
    private static final QueryLocal<Write, Boolean> EXAMINED = new QueryLocal<>();

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        SparkSession spark = SparkSession.active();
        if (plan instanceof V2WriteCommand command
                && command.query() instanceof Sort sort
                && sort.child() instanceof RebalancePartitions shuffle
                && writeOf(plan).orElse(null) instanceof ClusteredWrite write
                && write.requiredDistribution() instanceof ClusteredDistribution
                && OptimizationSwitches.ORDER.isOn(spark)
                && isCheapToReadTwice(shuffle.child())
                && Joins.bytes(shuffle.child())
                                .compareTo(BigInteger.valueOf(write.targetFragmentSize() / FRAGMENT_SHARE))
                        >= 0
                && !RunningStatement.isPlanningAnotherQuery(spark)
                && EXAMINED.values()
                        .filter(seen -> seen.put(write, true) == null)
                        .isPresent()) {
            InputLayout layout = examine(spark, sort, shuffle);
            long rowsPerFragment =
                    write.targetFragmentSize() / FRAGMENT_SHARE / sort.schema().defaultSize();
            if (layout.needsNoShuffle(
                    Math.max(1, rowsPerFragment), Sessions.sizing(spark).parallelism())) {
                return (LogicalPlan) command.withNewQuery(
                        layout.sorted()
                                ? shuffle.child()
                                : sort.withNewChildren(ScalaCollections.of(List.of(shuffle.child()))));
            }
        }
        return plan;
    }

    private static Optional<Object> writeOf(LogicalPlan command) {
        return IntStream.range(0, command.productArity())
                .mapToObj(command::productElement)
                .flatMap(argument -> argument instanceof Some<?> some ? Stream.<Object>of(some.get()) : Stream.empty())
                .filter(Write.class::isInstance)
                .findFirst();
    }

    private static boolean isCheapToReadTwice(LogicalPlan plan) {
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

    private static InputLayout examine(SparkSession spark, Sort sort, RebalancePartitions shuffle) {
        List<Expression> partition = ScalaCollections.list(shuffle.partitionExpressions());
        Stream<Expression> sortKey = ScalaCollections.stream(sort.order()).map(SortOrder::child);
        List<Expression> keys = Stream.concat(partition.stream(), sortKey).toList();
        LogicalPlan query = new Project(
                ScalaCollections.of(
                        keys.stream().map(key -> Plans.alias(key, "key")).toList()),
                shuffle.child());
        query.setAnalyzed();
        QueryExecution execution = spark.sessionState().executePlan(query, CommandExecutionMode.ALL());
        List<DataType> types = keys.stream().map(Expression::dataType).toList();
        int partitionFields = partition.size();
        return SQLExecution.withNewExecutionId(
                execution,
                Option.apply("order of the rows to write"),
                () -> InputLayout.ofAll(execution
                        .toRdd()
                        .toJavaRDD()
                        .mapPartitions(
                                rows -> List.of(new JavaSerialized<>(InputLayout.ofTask(rows, types, partitionFields)))
                                        .iterator())
                        .collect()
                        .stream()
                        .map(JavaSerialized::get)
                        .toList()));
    }
}
