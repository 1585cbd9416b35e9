package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.scan.MetadataAnswer;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.types.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegralType;

/**
 * Takes {@code count}, {@code min} and {@code max} from metadata for the fragments that lie wholly in one group, as a
 * fragment of a daily partition does under {@code GROUP BY date(ts)}. Only the other fragments are read. Both sources give
 * <b>partial rows</b>, with the keys and one value for each function, and a new aggregate combines these.
 */
final class AnswerFromManifests extends Rule<LogicalPlan> {
    /** Unless metadata answers for this share of the rows, the longer plan is not worth it. */
    private static final double MIN_SHARE = 0.25;

    /**
     * One call of an aggregate function.
     *
     * @param ofRow the function's result for a single row
     * @param combine makes the final result from a column of partial results
     */
    private record Call(AggregateFunc pushed, Expression ofRow, UnaryOperator<Expression> combine) {}

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return ScanChain.readsVarve(plan) && OptimizationSwitches.PUSHDOWN.isOn(SparkSession.active())
                ? visit(plan)
                : plan;
    }

    private static LogicalPlan visit(LogicalPlan node) {
        Optional<LogicalPlan> answered = node instanceof Aggregate aggregate
                ? ScanChain.at(aggregate.child()).flatMap(chain -> answer(aggregate, chain))
                : Optional.empty();
        return answered.orElseGet(() -> Plans.mapChildren(node, AnswerFromManifests::visit));
    }

    private static Optional<LogicalPlan> answer(Aggregate aggregate, ScanChain chain) {
        List<Expression> keys = ScalaCollections.list(aggregate.groupingExpressions());
        List<AggregateExpression> functions = Plans.aggregateCalls(aggregate);
        List<Call> calls = functions.stream()
                .flatMap(function -> call(function, chain).stream())
                .toList();
        if (!chain.listsAllConditions() || calls.size() < functions.size() || (keys.isEmpty() && calls.isEmpty())) {
            return Optional.empty();
        }
        FragmentValues values = new FragmentValues(chain);
        List<MetadataAnswer.Key> known =
                keys.stream().flatMap(key -> key(key, chain, values).stream()).toList();
        Expression untranslated = chain.conditions().stream()
                .filter(condition -> !chain.isKnownToScan(condition))
                .reduce(And::new)
                .orElse(Literal.TrueLiteral());
        Function<LiveFragment, Optional<Value>> passes = values.of(untranslated).orElse(null);
        VarveScan scan = chain.scan();
        MetadataAnswer answer = MetadataAnswer.of(
                        scan.spec(), known, calls.stream().map(Call::pushed).toList())
                .orElse(null);
        if (known.size() < keys.size() || passes == null || answer == null) {
            return Optional.empty();
        }
        Map<Long, Long> remaining = scan.listing().fragments().stream()
                .collect(Collectors.toMap(
                        each -> each.fragment().id(), each -> each.fragment().liveRows()));
        long allRows = rows(remaining);
        for (LiveFragment fragment : scan.input().whollyMatching()) {
            if (passes.apply(fragment)
                    .filter(result -> !result.equals(new Value.Bool(true)) || answer.add(fragment))
                    .isPresent()) {
                remaining.remove(fragment.fragment().id());
            }
        }
        if (rows(remaining) >= (1 - MIN_SHARE) * allRows) {
            return Optional.empty();
        }
        scan.requireQueryOptions();
        List<Expression> ofRow =
                Stream.concat(keys.stream(), calls.stream().map(Call::ofRow)).toList();
        LogicalPlan partial = partialRows(chain, answer, ofRow, remaining.keySet());
        return Optional.of(combining(aggregate, functions, calls, partial));
    }

    private static long rows(Map<Long, Long> byFragment) {
        return byFragment.values().stream().mapToLong(Long::longValue).sum();
    }

    private static LogicalPlan partialRows(
            ScanChain chain, MetadataAnswer answer, List<Expression> ofRow, Set<Long> remaining) {
        List<Attribute> columns = ofRow.stream()
                .map(value -> Plans.alias(value, "from_manifests").toAttribute().withNullability(true))
                .toList();
        LogicalPlan fromManifests = Plans.copy(
                (DataSourceV2ScanRelation) Plans.withScan(chain.relation(), answer, List.of(), List.of()),
                Map.of(2, ScalaCollections.of(columns)));
        if (remaining.isEmpty()) {
            return fromManifests;
        }
        LogicalPlan fromFiles = new Project(
                ScalaCollections.of(ofRow.stream()
                        .map(value -> Plans.alias(value, "from_files"))
                        .toList()),
                chain.over(chain.scan().arranged(new RowArrangement.Remaining(Set.copyOf(remaining)))));
        return new Union(ScalaCollections.of(List.of(fromManifests, fromFiles)), false, false);
    }

    /** The same aggregate over partial rows. */
    private static LogicalPlan combining(
            Aggregate aggregate, List<AggregateExpression> functions, List<Call> calls, LogicalPlan partial) {
        List<Expression> keys = ScalaCollections.list(aggregate.groupingExpressions());
        List<Attribute> columns = ScalaCollections.list(partial.output());
        Map<Expression, Expression> replacements = new HashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            replacements.put(keys.get(i).canonicalized(), columns.get(i));
        }
        for (int i = 0; i < calls.size(); i++) {
            replacements.put(
                    functions.get(i).canonicalized(), calls.get(i).combine.apply(columns.get(keys.size() + i)));
        }
        List<NamedExpression> output = ScalaCollections.stream(aggregate.aggregateExpressions())
                .map(named -> Plans.named(
                        Plans.replace(
                                (Expression) named,
                                part -> part instanceof Alias
                                        ? Optional.empty()
                                        : Optional.ofNullable(replacements.get(part.canonicalized()))),
                        named))
                .toList();
        return Plans.copy(
                aggregate,
                Map.of(
                        0,
                        ScalaCollections.of(columns.subList(0, keys.size())),
                        1,
                        ScalaCollections.of(output),
                        2,
                        partial));
    }

    private static Optional<MetadataAnswer.Key> key(Expression key, ScanChain chain, FragmentValues values) {
        DataType type = key.dataType();
        boolean isPlain = type instanceof IntegralType
                || type instanceof BooleanType
                || type instanceof DecimalType
                || type.equals(DataTypes.StringType)
                || TimeStep.isTime(type);
        return chain.inlined(key)
                .filter(inlined -> isPlain && inlined.deterministic())
                .flatMap(values::of)
                .map(value -> new MetadataAnswer.Key(SparkTypes.type("key", type), value));
    }

    private static Optional<Call> call(AggregateExpression call, ScanChain chain) {
        Expression function = call.aggregateFunction();
        if (call.isDistinct()
                || call.filter().isDefined()
                || function.children().size() != 1) {
            return Optional.empty();
        }
        Expression argument = function.children().head();
        if (function instanceof Count && argument instanceof Literal constant && constant.value() != null) {
            return Optional.of(new Call(new CountStar(), count(1), AnswerFromManifests::total));
        }
        return chain.column(argument)
                .map(column -> ColumnReferences.reference(column.name()))
                .flatMap(column -> {
                    if (function instanceof Count) {
                        return Optional.of(new Call(
                                new org.apache.spark.sql.connector.expressions.aggregate.Count(column, false),
                                new If(new IsNull(argument), count(0), count(1)),
                                AnswerFromManifests::total));
                    } else if (function instanceof Min) {
                        return Optional.of(new Call(
                                new org.apache.spark.sql.connector.expressions.aggregate.Min(column),
                                argument,
                                partial -> new Min(partial).toAggregateExpression()));
                    } else if (function instanceof Max) {
                        return Optional.of(new Call(
                                new org.apache.spark.sql.connector.expressions.aggregate.Max(column),
                                argument,
                                partial -> new Max(partial).toAggregateExpression()));
                    }
                    return Optional.empty();
                });
    }

    private static Expression total(Expression counts) {
        return new Coalesce(ScalaCollections.of(List.of(new Sum(counts).toAggregateExpression(), count(0))));
    }

    private static Expression count(long rows) {
        return new Literal(rows, DataTypes.LongType);
    }
}
