package dev.varve.internal.spark.scan;

import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.scan.ArrangementPlanner;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanInput;
import dev.varve.internal.scan.ScanPlan;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.spark.catalyst.Nodes;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.spark.readers.ReaderFactory;
import dev.varve.internal.spark.readers.ScanMetrics;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.spark.session.PartitionTransforms;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.streaming.CommitStream;
import dev.varve.internal.spark.streaming.EmittedChanges;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportOrdering;
import org.apache.spark.sql.connector.read.SupportsReportPartitioning;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.connector.read.partitioning.KeyGroupedPartitioning;
import org.apache.spark.sql.connector.read.partitioning.Partitioning;
import org.apache.spark.sql.connector.read.partitioning.UnknownPartitioning;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A scan of one table version. A runtime filter does not change the scan, which several parts of a query may share. It
 * applies only to the next {@link Batch} that the scan makes.
 */
public final class VarveScan
        implements SpecifiedScan,
                SupportsReportStatistics,
                SupportsReportOrdering,
                SupportsReportPartitioning,
                SupportsRuntimeV2Filtering {
    private static final String JOIN_KEY_SUBSETS =
            "spark.sql.sources.v2.bucketing.allowJoinKeysSubsetOfPartitionKeys.enabled";

    private final SparkSession spark;
    private final ScanSpec spec;
    private final Options options;
    private final List<Predicate> exactlyTranslated;
    /**
     * The runtime filter for the next batch. For each use of the scan in a plan, Spark calls {@link #filter} and then
     * {@link #toBatch} on the same thread.
     */
    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<Filter> nextRuntimeFilter = ThreadLocal.withInitial(Filter::all);

    private @Nullable ScanInput input;
    private @Nullable ScanPlan plan;
    private volatile @Nullable FilteredTasks lastFilteredTasks;
    private volatile Filter lastRuntimeFilter = Filter.all();
    private volatile boolean awaitsSubqueries;

    /** @param exactlyTranslated the predicates that Spark pushed down and that the spec's filters express exactly */
    VarveScan(SparkSession spark, ScanSpec spec, Options options, List<Predicate> exactlyTranslated) {
        this.exactlyTranslated = exactlyTranslated;
        this.options = options;
        this.spark = spark;
        this.spec = spec;
    }

    @Override
    public ScanSpec spec() {
        return spec;
    }

    /** A scan of the same rows in another arrangement. */
    public VarveScan arranged(RowArrangement arrangement) {
        return withSpecAndInput(spec.arranged(arrangement), input());
    }

    /** A scan that may also leave out the rows that fail a filter. Spark must test the filter again. */
    public VarveScan advising(Filter more) {
        return withSpecAndInput(spec.advising(more), input().advising(more));
    }

    /** A scan of other columns of the same rows. It must keep the columns by which the rows are ordered or grouped. */
    public VarveScan reading(List<Field> columns) {
        return withSpecAndInput(
                new ScanSpec(spec.table(), columns, spec.required(), spec.advisory(), spec.arrangement()), input());
    }

    /** Whether every row that passes this scan's two filters is known to pass the predicate. */
    public boolean filtersImply(Predicate predicate) {
        return exactlyTranslated.contains(predicate);
    }

    /**
     * A scan for the top rows, in all or of each key. Its reader applies the advisory filter exactly, so that it counts
     * only rows that match.
     */
    public VarveScan cutTo(RowArrangement top) {
        return withSpecAndInput(spec.withAdvisoryRequired().arranged(top), input().withAdvisoryRequired());
    }

    /** Makes {@code EXPLAIN} say that the scan will be planned anew with the results of subqueries. */
    public void markAsAwaitingSubqueries() {
        awaitsSubqueries = true;
    }

    /** Refuses the read options that do not suit a query. */
    public void requireQueryOptions() {
        options.requireSuitedTo(OptionUse.QUERY);
    }

    private VarveScan withSpecAndInput(ScanSpec other, ScanInput shared) {
        VarveScan scan = new VarveScan(spark, other, options, exactlyTranslated);
        scan.input = shared;
        scan.awaitsSubqueries = awaitsSubqueries;
        return scan;
    }

    public FragmentListing listing() {
        return input().listing();
    }

    public synchronized ScanInput input() {
        if (input == null) {
            TableState table = spec.table();
            input = ScanInput.list(
                    table.store(),
                    table.snapshot(),
                    new ScanInput.Request(
                            table.structure(),
                            table.schema(),
                            spec.required(),
                            spec.advisory(),
                            Sessions.sizing(spark)));
        }
        return input;
    }

    public synchronized ScanPlan plan() {
        if (plan == null) {
            boolean joinsOnKeySubsets = Boolean.parseBoolean(
                    spark.conf().get(JOIN_KEY_SUBSETS, "false").strip());
            plan = new ArrangementPlanner(
                            input(), spec::outputs, OptimizationSwitches.ORDER.isOn(spark), joinsOnKeySubsets)
                    .plan(spec.arrangement());
        }
        return plan;
    }

    /** The runtime filter that Spark last derived from the query's joins; {@link Filter#all()} if there was none. */
    public Filter lastRuntimeFilter() {
        return lastRuntimeFilter;
    }

    @Override
    public StructType readSchema() {
        return SparkTypes.readSchema(spec.table(), spec.columns());
    }

    @Override
    public Batch toBatch() {
        requireQueryOptions();
        Filter runtime = nextRuntimeFilter.get();
        nextRuntimeFilter.remove();
        return new FilteredBatch(this, runtime);
    }

    @Override
    public MicroBatchStream toMicroBatchStream(String checkpoint) {
        return new CommitStream(spark, spec.table(), options, spec.columns(), EmittedChanges.APPENDS);
    }

    @Override
    public ColumnarSupportMode columnarSupportMode() {
        return ColumnarSupportMode.SUPPORTED;
    }

    @Override
    public NamedReference[] filterAttributes() {
        if (Nodes.FILTERS_TARGET_BY_MATCHES && spec.arrangement() instanceof RowArrangement.ByFragment) {
            return new NamedReference[0];
        }
        TableStructure table = spec.table().structure();
        return spec.columns().stream()
                .filter(column -> OptimizationSwitches.PUSHDOWN.isOn(spark)
                        && column.type().isOrdered())
                .filter(column -> table.timeColumns().fieldIds().contains(column.id())
                        || table.sortOrder().fields().contains(column.id())
                        || table.spec().fields().stream().anyMatch(field -> field.sourceId() == column.id()))
                .map(column -> ColumnReferences.reference(column.name()))
                .toArray(NamedReference[]::new);
    }

    @Override
    public void filter(Predicate[] predicates) {
        lastRuntimeFilter = TranslatedPredicate.of(
                        List.of(predicates),
                        spec.table().schema(),
                        spec.table().structure().timeColumns())
                .filter();
        nextRuntimeFilter.set(lastRuntimeFilter);
    }

    @Override
    public SortOrder[] outputOrdering() {
        return plan().order().stream()
                .takeWhile(spec::outputs)
                .flatMap(id -> spec.columns().stream().filter(column -> column.id() == id))
                .map(column -> Expressions.sort(
                        ColumnReferences.reference(column.name()),
                        plan().backwards() ? SortDirection.DESCENDING : SortDirection.ASCENDING))
                .toArray(SortOrder[]::new);
    }

    @Override
    public Partitioning outputPartitioning() {
        List<PartitionField> keys = plan().keys();
        int tasks = plan().tasks().size();
        return keys.isEmpty()
                ? new UnknownPartitioning(tasks)
                : new KeyGroupedPartitioning(
                        keys.stream()
                                .map(key ->
                                        PartitionTransforms.of(key, spec.table().schema()))
                                .toArray(Transform[]::new),
                        tasks);
    }

    @Override
    public Statistics estimateStatistics() {
        long rows = 0;
        long stored = 0;
        for (LiveFragment fragment : listing().fragments()) {
            rows += fragment.fragment().liveRows();
            stored += fragment.fragment().files().valueBytes();
        }
        long projected = Math.max(1, SparkTypes.stored(spec.columns()).defaultSize());
        double share = (double) projected
                / SparkTypes.stored(spec.table().schema().fields()).defaultSize();
        // Spark's default sizes are far too small for long strings, and would make it broadcast a large table. So use
        // the stored size if that is larger.
        return new Estimate(
                OptionalLong.of(Math.max(rows * projected, (long) (stored * share))), OptionalLong.of(rows));
    }

    @Override
    public CustomMetric[] supportedCustomMetrics() {
        return ScanMetrics.all();
    }

    @Override
    public CustomTaskMetric[] reportDriverMetrics() {
        return ScanMetrics.ofPlanning(
                listing(),
                tasks(lastRuntimeFilter).stream()
                        .flatMap(ScanTask::splits)
                        .map(split -> split.fragment().id())
                        .distinct()
                        .count());
    }

    @Override
    public String description() {
        return "Varve version " + spec.table().version().version() + ", "
                + listing().fragments().size() + " of "
                + (listing().fragments().size() + listing().fragmentsSkipped()) + " fragments, "
                + plan().explanation()
                + new FilterText(spec.table().schema()).whereClause(spec.filter())
                + SearchIndexUse.describe(spec, listing().fragments())
                + (awaitsSubqueries ? ", to be pruned by the results of subqueries" : "");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof VarveScan scan && spec.equals(scan.spec);
    }

    @Override
    public int hashCode() {
        return spec.hashCode();
    }

    /**
     * The tasks after a runtime filter. The filter removes splits from tasks, but removes and reorders no task. So the
     * order and grouping that were reported to Spark still hold.
     */
    private List<ScanTask> tasks(Filter runtime) {
        if (runtime.isAll()) {
            return plan().tasks();
        }
        FilteredTasks cached = lastFilteredTasks;
        if (cached != null && cached.runtime.equals(runtime)) {
            return cached.tasks;
        }
        FragmentPruner pruner = FragmentPruner.of(spec.table(), runtime);
        Map<Long, Filter> residuals = listing().fragments().stream()
                .collect(Collectors.toMap(fragment -> fragment.fragment().id(), pruner::residual));
        List<ScanTask> tasks = plan().tasks().stream()
                .map(task -> task.narrowed(split -> Optional.ofNullable(residuals.get(split.fragmentId()))
                        .filter(filter -> !filter.isNone())
                        .map(split::advising)))
                .toList();
        lastFilteredTasks = new FilteredTasks(runtime, tasks);
        return tasks;
    }

    private record FilteredTasks(Filter runtime, List<ScanTask> tasks) {}

    private record Estimate(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

    private record FilteredBatch(VarveScan scan, Filter runtime) implements Batch {
        @Override
        public InputPartition[] planInputPartitions() {
            List<Type> keyTypes = scan.plan().keys().stream()
                    .map(key -> key.resultType(scan.spec.table().schema()))
                    .toList();
            return scan.tasks(runtime).stream()
                    .map(task -> new ScanPartition(task, keyTypes))
                    .toArray(InputPartition[]::new);
        }

        @Override
        public PartitionReaderFactory createReaderFactory() {
            long likelyRows = scan.spec.arrangement() instanceof RowArrangement.First first
                    ? first.limit()
                    : RunningStatement.of(scan.spark)
                            .map(statement -> statement.limitAbove(scan))
                            .orElse(Long.MAX_VALUE);
            return ReaderFactory.of(scan.spark, scan.spec.table(), scan.spec.columns())
                    .likelyToStopAfter(likelyRows);
        }
    }
}
