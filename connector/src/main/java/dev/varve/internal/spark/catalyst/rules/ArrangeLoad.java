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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.distributions.ClusteredDistribution;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.types.DataType;
import scala.Option;
import scala.Some;

/**
 * Fits the shuffle and the sort before a write to its input, where the size of the input is known.
 *
 * <ul>
 *   <li>A large write to a partitioned table is shuffled into even tasks.
 *   <li>It is not shuffled, and perhaps not sorted, if the rows do not need that. To find out, this rule first reads the
 *       partition and sort columns of the input. It does so only if that is cheap and gives the same tasks as the write will have.
 *   <li>A write with no shuffle combines a great many small tasks, each of which would write fragments of its own.
 * </ul>
 *
 * <p>The writers accept rows in any arrangement and check the order themselves, so a wrong guess cannot harm a result.
 */
final class ArrangeLoad extends Rule<LogicalPlan> {
    /** The least input that counts as large, and the least that justifies an extra fragment, as a share of a full fragment. */
    private static final int FRAGMENT_SHARE = 4;

    /** Up to this many tasks are left as they are, however small. */
    private static final int MAX_SMALL_TASKS = 100;

    /** Spark runs this rule several times on one plan. */
    private static final QueryLocal<Write, Boolean> ARRANGED = new QueryLocal<>();

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        SparkSession spark = SparkSession.active();
        if (plan instanceof V2WriteCommand
                && writeOf(plan).orElse(null) instanceof ClusteredWrite write
                && OptimizationSwitches.ORDER.isOn(spark)
                && !RunningStatement.isPlanningAnotherQuery(spark)
                && ARRANGED.values()
                        .filter(seen -> seen.put(write, true) == null)
                        .isPresent()) {
            return Plans.mapChildren(plan, query -> arrange(spark, write, query));
        }
        return plan;
    }

    private static LogicalPlan arrange(SparkSession spark, ClusteredWrite write, LogicalPlan query) {
        if (write.requiredDistribution() instanceof ClusteredDistribution) {
            return fitShuffle(spark, write, query);
        }
        return query instanceof Sort sort && !sort.global()
                ? Plans.mapChildren(sort, input -> combineSmallTasks(spark, write, input))
                : combineSmallTasks(spark, write, query);
    }

    private static LogicalPlan fitShuffle(SparkSession spark, ClusteredWrite write, LogicalPlan query) {
        if (!(query instanceof Sort sort
                && sort.child() instanceof RebalancePartitions shuffle
                && isLarge(write, shuffle.child()))) {
            return query;
        }
        if (LoadInputs.isCheapToReadTwice(shuffle.child())) {
            InputLayout layout = examine(spark, sort, shuffle);
            long rowsPerFragment =
                    write.targetFragmentSize() / FRAGMENT_SHARE / sort.schema().defaultSize();
            if (layout.needsNoShuffle(
                    Math.max(1, rowsPerFragment), Sessions.sizing(spark).parallelism())) {
                return layout.sorted() ? shuffle.child() : Plans.mapChildren(sort, unused -> shuffle.child());
            }
        }
        Expression key = EvenShuffleKey.of(
                ScalaCollections.list(shuffle.partitionExpressions()),
                spark.sessionState().conf().numShufflePartitions());
        return Plans.mapChildren(sort, unused -> Plans.copy(shuffle, Map.of(0, ScalaCollections.of(List.of(key)))));
    }

    private static LogicalPlan combineSmallTasks(SparkSession spark, ClusteredWrite write, LogicalPlan input) {
        int tasks = LoadInputs.statedTasks(input);
        if (tasks <= MAX_SMALL_TASKS) {
            return input;
        }
        long wanted = Math.max(
                Sessions.sizing(spark).parallelism(),
                LoadInputs.bytes(input).orElse(Long.MAX_VALUE) / largeBytes(write));
        return wanted < tasks / 2 ? new Repartition((int) wanted, false, input) : input;
    }

    private static boolean isLarge(ClusteredWrite write, LogicalPlan input) {
        return LoadInputs.bytes(input).orElse(0) >= largeBytes(write);
    }

    private static long largeBytes(ClusteredWrite write) {
        return Math.max(1, write.targetFragmentSize() / FRAGMENT_SHARE);
    }

    private static Optional<Object> writeOf(LogicalPlan command) {
        return IntStream.range(0, command.productArity())
                .mapToObj(command::productElement)
                .flatMap(argument -> argument instanceof Some<?> some ? Stream.<Object>of(some.get()) : Stream.empty())
                .filter(Write.class::isInstance)
                .findFirst();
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
