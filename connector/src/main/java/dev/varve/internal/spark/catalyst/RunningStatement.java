package dev.varve.internal.spark.catalyst;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.QueryPlanningTracker$;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/**
 * The statement that this thread is running. Spark tells a connector little about a write, so Varve reads the rest from
 * the statement's plan.
 */
public record RunningStatement(QueryExecution execution) {
    /** The optimized plans of the queries that ran while a statement was planned, by the statement's tracker. */
    private static final Map<QueryPlanningTracker, List<LogicalPlan>> RUN_AHEAD =
            Collections.synchronizedMap(new WeakHashMap<>());

    /** Empty if the thread runs no statement, as when a program executes a physical plan directly. */
    public static Optional<RunningStatement> of(SparkSession spark) {
        return Optional.ofNullable(spark.sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()))
                .map(id -> SQLExecution.getQueryExecution(Long.parseLong(id)))
                .map(RunningStatement::new);
    }

    /** The {@link #analyzed} nodes of this thread's statement, or none if it runs no statement. */
    public static Stream<LogicalPlan> analyzedNodes(SparkSession spark) {
        return of(spark).stream().flatMap(RunningStatement::analyzed);
    }

    /** Every node of the analyzed plan, including those of subqueries. */
    public Stream<LogicalPlan> analyzed() {
        return Plans.withSubqueries(execution.analyzed());
    }

    /**
     * Every node of the optimized plan and of the queries that {@link #runsAhead ran ahead} of it, except the copies that
     * Spark makes for runtime filters. Call this only once the statement is executing.
     */
    public Stream<LogicalPlan> optimized() {
        return plans(execution).stream().flatMap(RunningStatement::withOwnSubqueries);
    }

    /** Plans a query, and records that the statement which this thread is planning uses its result. */
    public static void runsAhead(QueryExecution query) {
        List<LogicalPlan> plans = plans(query);
        ScalaCollections.stream(QueryPlanningTracker$.MODULE$.get().toList())
                .forEach(planned -> RUN_AHEAD.merge(planned, plans, ListUtils::union));
    }

    /** Whether this thread runs one statement and plans another for it, as {@code EXPLAIN} does. */
    public static boolean isPlanningAnotherQuery(SparkSession spark) {
        return of(spark)
                .filter(running -> !QueryPlanningTracker$.MODULE$.get().contains(running.execution.tracker()))
                .isPresent();
    }

    private static List<LogicalPlan> plans(QueryExecution query) {
        List<LogicalPlan> own = List.of(query.optimizedPlan());
        return ListUtils.union(own, RUN_AHEAD.getOrDefault(query.tracker(), List.of()));
    }

    /** Runs an action soon after the statement has succeeded or failed. */
    public void whenEnded(Runnable action) {
        SparkContext context = execution.sparkSession().sparkContext();
        context.addSparkListener(new SparkListener() {
            @Override
            @SuppressWarnings("ReferenceEquality")
            public void onOtherEvent(SparkListenerEvent event) {
                if (event instanceof SparkListenerSQLExecutionEnd end && end.qe() == execution) {
                    context.removeSparkListener(this);
                    action.run();
                }
            }
        });
    }

    /**
     * The smallest limit that a scan's rows reach without first being collected, as by a sort or an aggregate;
     * {@link Long#MAX_VALUE} if there is none. Call this only once the statement has been optimized.
     */
    public long limitAbove(Scan scan) {
        return optimized()
                .mapToLong(node -> node instanceof LocalLimit limit
                                && limit.limitExpr() instanceof Literal rows
                                && rows.value() instanceof Integer count
                                && streams(limit.child(), scan)
                        ? count
                        : Long.MAX_VALUE)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** The command of the optimized plan that carries out this write. */
    public Optional<V2WriteCommand> commandOf(Write write) {
        return Plans.nodes(execution.optimizedPlan())
                .filter(node -> node instanceof V2WriteCommand
                        && IntStream.range(0, node.productArity())
                                .anyMatch(i -> scala.Option.apply(write).equals(node.productElement(i))))
                .map(V2WriteCommand.class::cast)
                .findFirst();
    }

    /**
     * Whether the statement is {@code FROM s INSERT ... INSERT ...}, or one of the parts into which Spark 3.5 splits
     * it.
     */
    public boolean insertsSeveralTimes() {
        return multiInsertIdentity().isPresent()
                || analyzed().filter(V2WriteCommand.class::isInstance).count() > 1;
    }

    /**
     * If this is a part of a split multi-insert, returns an object that identifies the whole statement. The object is
     * the statement's text: the parser creates a new string for each statement, and all the parts share it.
     */
    Optional<Object> multiInsertIdentity() {
        return Plans.nodes(execution.analyzed())
                .takeWhile(node -> !SparkLine.RELOADS_TABLES)
                .map(node -> node.origin().sqlText())
                .filter(scala.Option::isDefined)
                .map(scala.Option::get)
                .findFirst()
                .filter(text -> StringUtils.countMatches(text.toLowerCase(Locale.ROOT), "insert") > 1
                        && Plans.parse(execution.sparkSession(), text)
                                        .filter(InsertIntoStatement.class::isInstance)
                                        .count()
                                > 1)
                .map(Object.class::cast);
    }

    private static boolean streams(LogicalPlan plan, Scan scan) {
        if (plan instanceof DataSourceV2ScanRelation relation) {
            return relation.scan().equals(scan);
        }
        return (plan instanceof Project || plan instanceof Filter || plan instanceof Union || plan instanceof Generate)
                && ScalaCollections.list(plan.children()).stream().anyMatch(child -> streams(child, scan));
    }

    private static Stream<LogicalPlan> withOwnSubqueries(LogicalPlan plan) {
        return Plans.nodes(plan)
                .flatMap(node -> Stream.concat(
                        Stream.of(node),
                        ScalaCollections.list(node.expressions()).stream()
                                .flatMap(RunningStatement::subqueries)
                                .flatMap(RunningStatement::withOwnSubqueries)));
    }

    private static Stream<LogicalPlan> subqueries(Expression expression) {
        if (expression instanceof DynamicPruning) {
            return Stream.empty();
        }
        return expression instanceof SubqueryExpression subquery
                ? Stream.of(subquery.plan())
                : ScalaCollections.list(expression.children()).stream().flatMap(RunningStatement::subqueries);
    }
}
