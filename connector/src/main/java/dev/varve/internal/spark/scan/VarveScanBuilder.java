package dev.varve.internal.spark.scan;

import dev.varve.internal.config.Options;
import dev.varve.internal.data.fragments.StructPruning;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.predicates.SearchPredicates;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.spark.session.OptimizationSwitches;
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

/** Collects the filters, columns, limits and aggregates that Spark pushes down, and builds the scan. */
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
    private @Nullable Scan metadataAnswer;

    /** {@code start} describes the scan before Spark has pushed anything down. */
    public VarveScanBuilder(SparkSession spark, ScanSpec start, Options options) {
        this.spark = spark;
        this.options = options;
        table = start.table();
        columns = start.columns();
        required = start.required();
        arrangement = start.arrangement();
    }

    /**
     * Accepts the conditions on time and partition columns, because metadata decides them for most fragments. The other
     * conditions are only used to skip data, and Spark still tests them. If most rows pass a condition, Spark's
     * generated code tests it faster than the reader can skip the rows that fail.
     */
    @Override
    public Predicate[] pushPredicates(Predicate[] predicates) {
        if (!OptimizationSwitches.PUSHDOWN.isOn(spark)) {
            return predicates;
        }
        Set<Integer> prunableFields =
                new HashSet<>(table.structure().timeColumns().fieldIds());
        prunableFields.add(MetadataField.INSERT_TIME.id());
        table.structure().spec().fields().stream()
                .filter(field -> field.kind() != PartitionField.Kind.BUCKET)
                .forEach(field -> prunableFields.add(field.sourceId()));
        SearchPredicates search = SearchPredicates.of(table);
        List<Predicate> leftToSpark = new ArrayList<>();
        for (Predicate predicate : predicates) {
            TranslatedPredicate translation = TranslatedPredicate.of(
                    List.of(predicate), table.schema(), table.structure().timeColumns());
            if (translation.exact()
                    && prunableFields.containsAll(translation.filter().fieldIds())) {
                required = Filter.and(required, translation.filter());
            } else {
                advisory = Filter.and(
                        advisory, translation.filter(), SearchPredicates.searchingPart(search.translate(predicate)));
                leftToSpark.add(predicate);
            }
            if (translation.exact()) {
                exactlyTranslated.add(predicate);
            }
            if (!translation.filter().isAll() && isPrintable(predicate)) {
                pushed.add(predicate);
            }
        }
        return leftToSpark.toArray(Predicate[]::new);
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
        if (mayPushLimit()) {
            arrangement = new RowArrangement.First(limit);
        }
        return arrangement instanceof RowArrangement.First;
    }

    @Override
    public boolean pushTopN(SortOrder[] orders, int limit) {
        if (mayPushLimit() && orders[0].expression() instanceof NamedReference key && key.fieldNames().length == 1) {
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
        if (metadataAnswer == null
                && OptimizationSwitches.PUSHDOWN.isOn(spark)
                && arrangement instanceof RowArrangement.Free
                && advisory.isAll()) {
            metadataAnswer =
                    MetadataAnswer.complete(table, required, aggregation).orElse(null);
        }
        return metadataAnswer != null;
    }

    @Override
    public boolean pushAggregation(Aggregation aggregation) {
        return supportCompletePushDown(aggregation);
    }

    @Override
    public Scan build() {
        VarveScan scan = new VarveScan(
                spark,
                new ScanSpec(table, columns, required, advisory, arrangement),
                options,
                List.copyOf(exactlyTranslated));
        if (metadataAnswer == null) {
            return scan;
        }
        scan.requireQueryOptions();
        return metadataAnswer;
    }

    private boolean mayPushLimit() {
        return metadataAnswer == null
                && arrangement instanceof RowArrangement.Free
                && OptimizationSwitches.ORDER.isOn(spark);
    }

    /** Spark prints the pushed predicates to its log, and fails if one holds a NULL literal of type BINARY. */
    private static boolean isPrintable(org.apache.spark.sql.connector.expressions.Expression expression) {
        return expression instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal
                ? literal.value() != null
                : Arrays.stream(expression.children()).allMatch(VarveScanBuilder::isPrintable);
    }
}
