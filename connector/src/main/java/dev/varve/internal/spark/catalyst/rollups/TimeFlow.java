package dev.varve.internal.spark.catalyst.rollups;

import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.TruncInstant;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Follows the source's event time through a query's plan, to find out whether the query keeps rows of different times
 * apart.
 *
 * <p>In this class, a <em>time</em> is a {@link TimeExpression}. It reads the event time from field 0 of its input row.
 *
 * @param results for each column of the query, the time that it holds, if it holds one
 * @param groupings for each aggregate and window function, the grouping keys that are times
 */
public record TimeFlow(List<Optional<TimeExpression>> results, List<List<TimeExpression>> groupings) {
    /**
     * The nodes that treat each row independently. A {@code WindowGroupLimit} counts as one, because it only drops rows
     * that would be dropped after the window function above it anyway.
     */
    private static final Set<String> ROW_BY_ROW = Set.of(
            "Filter",
            "Generate",
            "Sort",
            "Repartition",
            "RepartitionByExpression",
            "RebalancePartitions",
            "WindowGroupLimit");

    private static final Set<String> KEEP_LEFT_ROWS_APART =
            Set.of("Inner", "Cross", "LeftOuter", "LeftSemi", "LeftAnti", "LeftSingle", "ExistenceJoin");
    private static final Set<String> KEEP_RIGHT_ROWS_APART = Set.of("Inner", "Cross", "RightOuter");
    private static final Set<DataType> TIME_TYPES =
            Set.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType);

    /** Empty if the query may combine or select source rows by anything other than aggregates and window functions. */
    static Optional<TimeFlow> of(LogicalPlan query, Predicate<LogicalPlan> isSource, String eventColumn) {
        Tracer tracer = new Tracer(isSource, eventColumn, new ArrayList<>());
        return tracer.trace(query)
                .map(times -> new TimeFlow(
                        outputs(query, times).stream()
                                .map(time -> time.map(TimeExpression::new))
                                .toList(),
                        tracer.groupings));
    }

    private record Tracer(Predicate<LogicalPlan> isSource, String eventColumn, List<List<TimeExpression>> groupings) {
        /** Returns the node's columns that hold times. Empty if Varve does not understand the node or one below it. */
        Optional<Map<ExprId, Expression>> trace(LogicalPlan node) {
            if (isSource.test(node)) {
                return Optional.of(ScalaCollections.list(node.output()).stream()
                        .filter(column -> column.name().equals(eventColumn))
                        .collect(Collectors.toMap(
                                Attribute::exprId, column -> new BoundReference(0, column.dataType(), false))));
            } else if (ScalaCollections.list(node.subqueries()).stream().anyMatch(this::readsSource)
                    || !node.deterministic()) {
                return Optional.empty();
            } else if (node instanceof Union union) {
                return traceUnion(union);
            }
            List<LogicalPlan> inputs = ScalaCollections.list(node.children()).stream()
                    .filter(this::readsSource)
                    .toList();
            return inputs.size() == 1
                    ? trace(inputs.get(0)).flatMap(times -> traceThrough(node, times))
                    : Optional.empty();
        }

        private Optional<Map<ExprId, Expression>> traceThrough(LogicalPlan node, Map<ExprId, Expression> times) {
            if (node instanceof Project project) {
                return Optional.of(timesByColumn(ScalaCollections.list(project.projectList()), times));
            } else if (node instanceof Aggregate aggregate) {
                groupings.add(timesAmong(ScalaCollections.list(aggregate.groupingExpressions()), times));
                return Optional.of(timesByColumn(ScalaCollections.list(aggregate.aggregateExpressions()), times));
            } else if (node instanceof org.apache.spark.sql.catalyst.plans.logical.Window window) {
                groupings.add(timesAmong(ScalaCollections.list(window.partitionSpec()), times));
                return Optional.of(times);
            } else if (node instanceof Expand expand) {
                return Optional.of(commonTimes(
                        expand,
                        ScalaCollections.list(expand.projections()).stream()
                                .map(projection -> ScalaCollections.list(projection).stream()
                                        .map(value -> time(value, times))
                                        .toList())
                                .toList()));
            } else if (node instanceof Join join) {
                // An outer join that keeps the other side's rows is not allowed. Its result depends on whether any
                // source row matches, whatever that row's time.
                Set<String> allowed = readsSource(join.left()) ? KEEP_LEFT_ROWS_APART : KEEP_RIGHT_ROWS_APART;
                return Optional.of(times)
                        .filter(unused -> allowed.contains(((scala.Product) join.joinType()).productPrefix()));
            }
            return Optional.of(times).filter(unused -> ROW_BY_ROW.contains(node.nodeName()));
        }

        private Optional<Map<ExprId, Expression>> traceUnion(Union union) {
            List<List<Optional<Expression>>> branches = new ArrayList<>();
            for (LogicalPlan branch : ScalaCollections.list(union.children())) {
                Optional<Map<ExprId, Expression>> times = trace(branch);
                if (times.isEmpty()) {
                    return times;
                }
                branches.add(outputs(branch, times.get()));
            }
            return Optional.of(commonTimes(union, branches));
        }

        private boolean readsSource(LogicalPlan plan) {
            return Plans.withSubqueries(plan).anyMatch(isSource);
        }
    }

    private static List<Optional<Expression>> outputs(LogicalPlan node, Map<ExprId, Expression> times) {
        return ScalaCollections.list(node.output()).stream()
                .map(column -> time(column, times))
                .toList();
    }

    /** The columns of a node that hold the same time in each of its branches. */
    private static Map<ExprId, Expression> commonTimes(LogicalPlan node, List<List<Optional<Expression>>> branches) {
        Map<ExprId, Expression> times = new HashMap<>();
        List<Attribute> columns = ScalaCollections.list(node.output());
        for (int i = 0; i < columns.size(); i++) {
            int position = i;
            branches.get(0)
                    .get(position)
                    .filter(first -> branches.stream()
                            .allMatch(branch -> branch.get(position)
                                    .filter(first::semanticEquals)
                                    .isPresent()))
                    .ifPresent(time -> times.put(columns.get(position).exprId(), time));
        }
        return times;
    }

    private static Map<ExprId, Expression> timesByColumn(List<NamedExpression> columns, Map<ExprId, Expression> times) {
        Map<ExprId, Expression> result = new HashMap<>();
        columns.forEach(
                column -> time((Expression) column, times).ifPresent(time -> result.put(column.exprId(), time)));
        return result;
    }

    private static List<TimeExpression> timesAmong(List<Expression> values, Map<ExprId, Expression> times) {
        return values.stream()
                .flatMap(value -> time(value, times).stream())
                .map(TimeExpression::new)
                .toList();
    }

    /** Returns the value as a time, or empty if it is not one. {@code times} has the columns that hold times. */
    private static Optional<Expression> time(Expression value, Map<ExprId, Expression> times) {
        if (value instanceof Attribute column) {
            return Optional.ofNullable(times.get(column.exprId()));
        } else if (value instanceof Alias alias) {
            return isTumblingWindow(alias) ? substitute(alias.child(), times) : time(alias.child(), times);
        } else if (value instanceof AggregateExpression aggregate) {
            // The minimum or maximum time of a group is the time of one of its rows.
            boolean extreme =
                    aggregate.aggregateFunction() instanceof Min || aggregate.aggregateFunction() instanceof Max;
            return extreme && aggregate.filter().isEmpty()
                    ? time(aggregate.aggregateFunction().children().head(), times)
                    : Optional.empty();
        } else if (value instanceof TruncInstant
                || value instanceof GetStructField
                || (value instanceof Cast && TIME_TYPES.contains(value.dataType()))) {
            return withArguments(value, argument -> time(argument, times));
        }
        return Optional.empty();
    }

    /** Spark marks the column into which it expands {@code window(ts, duration)}. */
    private static boolean isTumblingWindow(Alias alias) {
        return alias.child() instanceof CreateNamedStruct
                && alias.metadata().contains(org.apache.spark.sql.catalyst.expressions.TimeWindow.marker());
    }

    private static Optional<Expression> substitute(Expression value, Map<ExprId, Expression> times) {
        return value instanceof Attribute
                ? time(value, times)
                : withArguments(value, argument -> substitute(argument, times));
    }

    /** Replaces every argument of a function that is not a constant. Empty if one of them has no replacement. */
    private static Optional<Expression> withArguments(
            Expression function, Function<Expression, Optional<Expression>> replacement) {
        List<Expression> given = ScalaCollections.list(function.children());
        List<Expression> replaced = given.stream()
                .flatMap(argument -> argument.foldable() ? Stream.of(argument) : replacement.apply(argument).stream())
                .toList();
        return replaced.size() == given.size()
                ? Optional.of(function.withNewChildren(ScalaCollections.of(replaced)))
                : Optional.empty();
    }
}
