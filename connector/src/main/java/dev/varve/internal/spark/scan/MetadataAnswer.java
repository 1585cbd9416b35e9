package dev.varve.internal.spark.scan;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.MetadataAggregates;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.types.StructType;

/**
 * Answers a query for counts, minima and maxima from manifests, without opening a data file. It returns one row for each
 * group: the keys, followed by the aggregates over the fragments that were added.
 */
public final class MetadataAnswer implements LocalScan, SpecifiedScan {
    /** A grouping key. Its value for a fragment is empty unless all the fragment's rows are known to share one. */
    public record Key(Type type, Function<LiveFragment, Optional<Value>> value) {}

    private record Output(Type type, Function<LiveFragment, Optional<Value>> value, BinaryOperator<Value> combine) {}

    private final ScanSpec spec;
    private final int keys;
    private final List<Output> outputs;
    private final Map<List<Value>, List<Value>> groups = new TreeMap<>(Value::compareKeys);

    private MetadataAnswer(ScanSpec spec, int keys, List<Output> outputs) {
        this.spec = spec;
        this.keys = keys;
        this.outputs = outputs;
    }

    @Override
    public ScanSpec spec() {
        return spec;
    }

    /**
     * An answer to which no fragment has been added yet. Empty if metadata never answers one of the functions.
     *
     * @param spec what the answer depends on
     */
    public static Optional<MetadataAnswer> of(ScanSpec spec, List<Key> keys, List<AggregateFunc> functions) {
        TableState table = spec.table();
        MetadataAggregates aggregates = new MetadataAggregates(table.structure(), table.schema());
        List<Output> outputs = Stream.concat(
                        keys.stream().map(key -> new Output(key.type(), key.value(), (a, b) -> a)),
                        functions.stream().flatMap(function -> aggregate(table, aggregates, function).stream()))
                .toList();
        return outputs.size() == keys.size() + functions.size()
                ? Optional.of(new MetadataAnswer(spec, keys.size(), outputs))
                : Optional.empty();
    }

    /** The final rows of a query. Empty unless metadata gives the exact answer for every fragment that may match. */
    static Optional<MetadataAnswer> complete(TableState table, Filter filter, Aggregation aggregation) {
        List<Key> keys = Arrays.stream(aggregation.groupByExpressions())
                .flatMap(key -> key(table, key).stream())
                .toList();
        List<AggregateFunc> functions = List.of(aggregation.aggregateExpressions());
        List<Field> columns = Stream.concat(Arrays.stream(aggregation.groupByExpressions()), functions.stream())
                .flatMap(expression -> Arrays.stream(expression.references()))
                .flatMap(column -> Schema.named(table.schema().fields(), column.fieldNames()[0]).stream())
                .toList();
        ScanSpec spec = new ScanSpec(table, columns, filter, Filter.all(), new RowArrangement.Free());
        MetadataAnswer answer = of(spec, keys, functions).orElse(null);
        if (answer == null || keys.size() < aggregation.groupByExpressions().length) {
            return Optional.empty();
        }
        if (keys.isEmpty()) {
            // Without GROUP BY the result has one row, even if the table is empty.
            answer.groups.put(
                    List.of(),
                    functions.stream()
                            .map(function ->
                                    function instanceof Min || function instanceof Max ? Value.ofNull() : Value.of(0))
                            .toList());
        }
        FragmentPruner pruner = FragmentPruner.of(table, filter);
        for (LiveFragment fragment : table.list(pruner).fragments()) {
            if (!pruner.residual(fragment).isAll() || !answer.add(fragment)) {
                return Optional.empty();
            }
        }
        return Optional.of(answer);
    }

    /** Adds all the live rows of a fragment. Returns false, and adds nothing, if its metadata is not enough. */
    public boolean add(LiveFragment fragment) {
        List<Value> row = outputs.stream()
                .flatMap(output -> output.value().apply(fragment).stream())
                .toList();
        if (row.size() == outputs.size()) {
            groups.merge(row.subList(0, keys), row, this::combine);
        }
        return row.size() == outputs.size();
    }

    private List<Value> combine(List<Value> a, List<Value> b) {
        return IntStream.range(0, a.size())
                .mapToObj(i -> a.get(i).isNull()
                        ? b.get(i)
                        : b.get(i).isNull()
                                ? a.get(i)
                                : outputs.get(i).combine().apply(a.get(i), b.get(i)))
                .toList();
    }

    @Override
    public InternalRow[] rows() {
        return groups.values().stream()
                .map(row ->
                        SparkValues.row(row, outputs.stream().map(Output::type).toList()))
                .toArray(InternalRow[]::new);
    }

    @Override
    public StructType readSchema() {
        return SparkTypes.stored(IntStream.range(0, outputs.size())
                .mapToObj(i -> Field.optional(i, "c" + i, outputs.get(i).type()))
                .toList());
    }

    @Override
    public String description() {
        return "answered from manifests";
    }

    private static Optional<Key> key(TableState table, Expression key) {
        return column(table, key)
                .filter(field -> !field.type().isFloating())
                .map(field -> new Key(field.type(), fragment -> {
                    List<PartitionField> spec = table.structure()
                            .spec(fragment.placement().specId())
                            .fields();
                    return IntStream.range(0, spec.size())
                            .filter(i -> spec.get(i).kind() == PartitionField.Kind.IDENTITY
                                    && spec.get(i).sourceId() == field.id())
                            .mapToObj(fragment.placement().partition()::get)
                            .findFirst();
                }));
    }

    private static Optional<Output> aggregate(TableState table, MetadataAggregates aggregates, AggregateFunc function) {
        Type count = Type.of(Type.Kind.LONG);
        BinaryOperator<Value> sum = (a, b) -> Value.of(((Value.Int) a).value() + ((Value.Int) b).value());
        if (function instanceof CountStar) {
            return Optional.of(new Output(count, aggregates::count, sum));
        } else if (function instanceof Count of && !of.isDistinct()) {
            return column(table, of.column())
                    .map(field -> new Output(count, fragment -> aggregates.count(fragment, field.id()), sum));
        } else if (function instanceof Min of) {
            return column(table, of.column())
                    .map(field -> new Output(
                            field.type(),
                            fragment -> aggregates.min(fragment, field.id()),
                            BinaryOperator.minBy(Value::compareTo)));
        } else if (function instanceof Max of) {
            return column(table, of.column())
                    .map(field -> new Output(
                            field.type(),
                            fragment -> aggregates.max(fragment, field.id()),
                            BinaryOperator.maxBy(Value::compareTo)));
        }
        return Optional.empty();
    }

    private static Optional<Field> column(TableState table, Expression expression) {
        return expression instanceof NamedReference reference
                ? TranslatedPredicate.field(reference, table.schema())
                        .filter(field -> field.type().isOrdered()
                                && MetadataField.withId(field.id()).isEmpty())
                : Optional.empty();
    }
}
