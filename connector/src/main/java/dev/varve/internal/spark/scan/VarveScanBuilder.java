package dev.varve.internal.spark.scan;

import dev.varve.internal.config.Options;
import dev.varve.internal.data.fragments.StructPruning;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.spark.session.TranslatedPredicate;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Collects what Spark pushes down. */
public final class VarveScanBuilder
        implements SupportsPushDownV2Filters,
                SupportsPushDownRequiredColumns,
                SupportsPushDownLimit,
                SupportsPushDownTopN,
                SupportsPushDownAggregates {
    private final SparkSession spark;
    private final TableState table;
    private final Options options;
    private final List<Predicate> pushed = new ArrayList<>();
    private final List<Predicate> exactlyTranslated = new ArrayList<>();
    private List<Field> columns;
    private Filter required;
    private Filter advisory = Filter.all();
    private RowArrangement arrangement;
    private @Nullable Scan answered;

    /** Narrows {@code start} by whatever Spark pushes down. */
    public VarveScanBuilder(SparkSession spark, ScanSpec start, Options options) {
        this.spark = spark;
        this.options = options;
        table = start.table();
        columns = start.columns();
        required = start.required();
        arrangement = start.arrangement();
    }

    /**
     * Takes over the conditions on times and partitions, which metadata settles for most fragments. Spark keeps the rest:
     * its generated code tests an unselective condition faster than a reader can skip the failing rows.
     */
    @Override
    public Predicate[] pushPredicates(Predicate[] predicates) {
        if (!OptimizationSwitches.PUSHDOWN.isOn(spark)) {
            return predicates;
        }
        Set<Integer> cheap = new HashSet<>(table.layout().timeColumns().fieldIds());
        cheap.add(MetadataField.INSERT_TIME.id());
        table.layout().spec().fields().stream()
                .filter(field -> field.kind() != PartitionField.Kind.BUCKET)
                .forEach(field -> cheap.add(field.sourceId()));
        List<Predicate> left = new ArrayList<>();
        for (Predicate predicate : predicates) {
            TranslatedPredicate translation = TranslatedPredicate.of(
                    List.of(predicate), table.schema(), table.layout().timeColumns());
            if (translation.exact() && cheap.containsAll(translation.filter().fieldIds())) {
                required = Filter.and(required, translation.filter());
            } else {
                advisory = Filter.and(advisory, translation.filter());
                left.add(predicate);
            }
            if (translation.exact()) {
                exactlyTranslated.add(predicate);
            }
            if (!translation.filter().isAll() && isPrintable(predicate)) {
                pushed.add(predicate);
            }
        }
        return left.toArray(Predicate[]::new);
    }

    @Override
    public Predicate[] pushedPredicates() {
        return pushed.toArray(Predicate[]::new);
    }

    @Override
    public void pruneColumns(StructType requested) {
        columns = StructPruning.requested(table.schema(), requested);
    }

    @Override
    public boolean pushLimit(int limit) {
        if (mayCut()) {
            arrangement = new RowArrangement.First(limit);
        }
        return arrangement instanceof RowArrangement.First;
    }

    @Override
    public boolean pushTopN(SortOrder[] orders, int limit) {
        if (mayCut() && orders[0].expression() instanceof NamedReference key && key.fieldNames().length == 1) {
            Schema.named(table.schema().fields(), key.fieldNames()[0])
                    .filter(column -> column.type().isOrdered())
                    .ifPresent(column -> arrangement = new RowArrangement.Top(
                            column.id(),
                            orders[0].direction() == SortDirection.DESCENDING,
                            orders[0].nullOrdering() == NullOrdering.NULLS_FIRST,
                            orders.length == 1,
                            limit));
        }
        return arrangement instanceof RowArrangement.Top;
    }

    @Override
    public boolean isPartiallyPushed() {
        return true;
    }

    @Override
    public boolean supportCompletePushDown(Aggregation aggregation) {
        if (answered == null
                && OptimizationSwitches.PUSHDOWN.isOn(spark)
                && arrangement instanceof RowArrangement.Free
                && advisory.isAll()) {
            answered = MetadataAnswer.of(table, required, aggregation).orElse(null);
        }
        return answered != null;
    }

    @Override
    public boolean pushAggregation(Aggregation aggregation) {
        return supportCompletePushDown(aggregation);
    }

    @Override
    public Scan build() {
        Scan scan = new VarveScan(spark, new ScanSpec(table, columns, required, advisory, arrangement), options, List.copyOf(exactlyTranslated));
        if (answered == null) {
            return scan;
        }
        // An option that a batch read refuses is refused here too.
        scan.toBatch();
        return answered;
    }

    private boolean mayCut() {
        return answered == null && arrangement instanceof RowArrangement.Free && OptimizationSwitches.ORDER.isOn(spark);
    }

    /** Spark logs the pushed predicates, and fails on a binary NULL. */
    private static boolean isPrintable(org.apache.spark.sql.connector.expressions.Expression expression) {
        return expression instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal
                ? literal.value() != null
                : Arrays.stream(expression.children()).allMatch(VarveScanBuilder::isPrintable);
    }
}
