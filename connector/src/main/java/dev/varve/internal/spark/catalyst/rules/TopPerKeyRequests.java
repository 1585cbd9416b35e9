package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Field;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.MinBy;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;
import org.apache.spark.sql.types.StructType;

/** Asks scans for only the latest or the first rows of each key. Spark still ranks or aggregates the rows that they return. */
final class TopPerKeyRequests {
    /** A reader keeps this many values for each key at most. */
    private static final int MAX_LIMIT = 10_000;

    private TopPerKeyRequests() {}

    /** For a filter on {@code row_number}, {@code rank} or {@code dense_rank}. Returns the new window. */
    static Optional<LogicalPlan> window(Expression condition, Window window) {
        ScanChain chain = ScanChain.at(GroupRequests.inputOf(window)).orElse(null);
        RankLimit rank = RankLimit.of(condition, window).orElse(null);
        if (chain == null
                || rank == null
                || rank.limit() > MAX_LIMIT
                || window.orderSpec().isEmpty()) {
            return Optional.empty();
        }
        SortOrder first = window.orderSpec().head();
        Field ranked = rankedColumn(chain, first.child()).orElse(null);
        if (ranked == null) {
            return Optional.empty();
        }
        boolean hasTieBreakers = window.orderSpec().size() > 1;
        RowArrangement.Top top = new RowArrangement.Top(
                ranked.id(),
                !first.isAscending(),
                first.nullOrdering() == NullsFirst$.MODULE$,
                !hasTieBreakers && rank.function() instanceof RowNumber,
                rank.limit());
        // Spark's own step sorts every row once more to drop those that rank too low. After the scan it has little to
        // drop, unless further keys break many ties, as they may in a date or a number.
        boolean keepsSparksLimit =
                hasTieBreakers && !TimeStep.isTimestamp(first.child().dataType());
        Optional<GroupRequests.Groups> groups = GroupRequests.ofWindow(window, chain, true);
        boolean backwards = groups.filter(found -> found.order().descending()).isPresent();
        return cut(
                        chain,
                        ScalaCollections.list(window.partitionSpec()),
                        top,
                        rank.function() instanceof DenseRank,
                        groups)
                .map(rows -> GroupRequests.with(
                        window,
                        GroupRequests.keysFor(window, backwards),
                        keepsSparksLimit && groups.isEmpty() && window.child() instanceof WindowGroupLimit limit
                                ? limit.withNewChildren(ScalaCollections.of(List.of(rows)))
                                : rows));
    }

    /** For an aggregate whose functions all take their result from the latest row of each group, or all from the first. */
    static Optional<LogicalPlan> aggregate(Aggregate aggregate) {
        List<AggregateExpression> calls = Plans.aggregateCalls(aggregate);
        ScanChain chain = ScanChain.at(aggregate.child()).orElse(null);
        if (chain == null || calls.stream().allMatch(TopPerKeyRequests::returnsOnlyTheRankedValue)) {
            return Optional.empty();
        }
        List<Optional<RowArrangement.Top>> needs =
                calls.stream().map(call -> rowsNeeded(call, chain)).distinct().toList();
        return needs.stream()
                .reduce((a, b) -> a.flatMap(one -> b.flatMap(other -> servingBoth(one, other))))
                .orElseThrow()
                .flatMap(top -> cut(
                        chain,
                        ScalaCollections.list(aggregate.groupingExpressions()),
                        top,
                        false,
                        GroupRequests.ofAggregate(aggregate, chain)))
                .map(rows -> aggregate.withNewChildren(ScalaCollections.of(List.of(rows))));
    }

    private static Optional<LogicalPlan> cut(
            ScanChain chain,
            List<Expression> keys,
            RowArrangement.Top top,
            boolean countsValues,
            Optional<GroupRequests.Groups> groups) {
        List<Expression> inlined =
                keys.stream().flatMap(key -> chain.inlined(key).stream()).toList();
        boolean areColumns = inlined.stream().allMatch(Attribute.class::isInstance);
        // A condition on the key's columns keeps or removes a key's rows together, so it may as well be tested later.
        Predicate<Expression> testsOnlyKeys = condition -> areColumns
                && !keys.isEmpty()
                && ScalaCollections.stream(condition.references().toSeq())
                        .allMatch(column -> inlined.stream().anyMatch(column::semanticEquals));
        if (inlined.size() < keys.size()
                || !inlined.stream().allMatch(key -> key.deterministic() && TaskExpressions.isEvaluable(key))
                || !chain.scanCanFilterExcept(testsOnlyKeys)) {
            return Optional.empty();
        } else if (keys.isEmpty() && !countsValues) {
            return Optional.of(chain.over(chain.scan().cutTo(top)));
        }
        TaskExpressions projection = TaskExpressions.of(chain, inlined);
        boolean isColumn = keys.size() == 1
                && chain.column(keys.get(0))
                        .filter(column -> !column.type().isFloating())
                        .isPresent();
        RowArrangement perKey = new RowArrangement.TopPerKey(
                top,
                countsValues,
                new RowArrangement.Key(projection.fields(), projection, isColumn, projection.sql()),
                groups.map(GroupRequests.Groups::arrangement).orElseGet(RowArrangement.Free::new));
        return Optional.of(chain.over(
                chain.scan().cutTo(perKey),
                groups.map(GroupRequests.Groups::order).orElse(RequestedOrder.NONE)));
    }

    private static Optional<Field> rankedColumn(ScanChain chain, Expression expression) {
        return chain.column(expression).filter(column -> SparkValues.isInteger(column.type()));
    }

    /** A plain {@code min} or {@code max} reads no column that the scan could spare it. */
    private static boolean returnsOnlyTheRankedValue(AggregateExpression call) {
        return (call.aggregateFunction() instanceof Max || call.aggregateFunction() instanceof Min)
                && !(call.aggregateFunction().children().head().dataType() instanceof StructType);
    }

    /**
     * The rows of a group on which a function depends. The functions ignore a NULL, but in a struct it is the least value,
     * and the other members break ties.
     */
    private static Optional<RowArrangement.Top> rowsNeeded(AggregateExpression call, ScanChain chain) {
        Expression function = call.aggregateFunction();
        boolean latest = function instanceof MaxBy || function instanceof Max;
        if (call.filter().isDefined() || !(latest || function instanceof MinBy || function instanceof Min)) {
            return Optional.empty();
        }
        Expression ordering = function.children().last();
        boolean isStruct = ordering.dataType() instanceof StructType;
        return chain.inlined(ordering)
                .map(value -> value instanceof CreateNamedStruct struct
                                && struct.valExprs().nonEmpty()
                        ? struct.valExprs().head()
                        : value)
                .flatMap(leading -> rankedColumn(chain, leading))
                .map(column -> new RowArrangement.Top(column.id(), latest, isStruct && !latest, !isStruct, 1));
    }

    private static Optional<RowArrangement.Top> servingBoth(RowArrangement.Top a, RowArrangement.Top b) {
        return a.fieldId() == b.fieldId() && a.descending() == b.descending() && a.nullsFirst() == b.nullsFirst()
                ? Optional.of(a.onlyKey() ? b : a)
                : Optional.empty();
    }
}
