package dev.varve.internal.spark.rollups;

import dev.varve.VarveException;
import dev.varve.internal.maintenance.DataRetention;
import dev.varve.internal.scan.ContentVersions;
import dev.varve.internal.spark.catalyst.rollups.QueryInputs;
import dev.varve.internal.spark.catalyst.statements.DirectAccess;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.spark.write.WindowContents;
import dev.varve.internal.spark.write.WindowTarget;
import dev.varve.internal.spark.write.WriteMode;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Schema;
import dev.varve.partitioning.TimeKey;
import dev.varve.partitioning.TimeWindow;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings a table up to date with a query over another table. It builds only the partitions whose inputs have changed.
 */
public final class Rollup {
    /** The columns of {@link #refresh}'s rows. */
    public static final String RESULT = "partition STRING, status STRING, rows BIGINT";

    private static final Logger LOG = LoggerFactory.getLogger(Rollup.class);

    private final SparkSession spark;
    private final TableState source;
    private final RollupRecipe recipe;
    private final SourceTimeRanges timeRanges;
    private final RollupQuery query;
    private final SourceHashes hashes;
    private final PartitionIndependence independence;
    private final boolean force;
    private final Instant now = Instant.now();
    private TableState target;

    /** With {@code force}, fresh partitions are built too, and the query may have inputs that cannot be tracked. */
    public Rollup(SparkSession spark, TableState target, TableState source, RollupRecipe recipe, boolean force) {
        this.spark = spark;
        this.target = target;
        this.source = source;
        this.recipe = recipe;
        this.force = force;
        if (source.version().uuid().equals(target.version().uuid())) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "Cannot materialize " + target.name() + " from itself.",
                    "Name another table as the source.");
        }
        timeRanges = SourceTimeRanges.of(source, target, Sessions.zone(spark));
        query = new RollupQuery(spark, recipe.query());
        QueryInputs inputs = new QueryInputs(spark, query.text(), query::over, source);
        if (!force && !inputs.untracked().isEmpty()) {
            throw VarveException.of(
                    "VARVE_UNTRACKED_INPUT",
                    "Cannot tell when " + target.name() + " is stale: its query depends on "
                            + String.join(", ", inputs.untracked()) + ".",
                    "Keep those inputs in Varve tables, or pass force => true to build every partition asked for.");
        }
        independence = new PartitionIndependence(inputs, timeRanges, target);
        hashes =
                new SourceHashes(inputs.tracked(), new ContentVersions(source.structure(), source.list(ScanScope.ALL)));
    }

    /**
     * Builds the stale partitions among these keys, which must be in ascending order. Returns a status row for each
     * key.
     */
    public List<Row> refresh(List<TimeKey> keys, boolean dryRun) {
        keys.stream().limit(1).forEach(first -> timeRanges.target().check(TimeWindow.of(first), target.name()));
        WindowContents before = contents(keys);
        Set<TimeKey> frozen = keys.stream().filter(this::isFrozen).collect(Collectors.toSet());
        List<TimeKey> stale = keys.stream()
                .filter(key -> !frozen.contains(key) && (force || !before.hasSourceHash(key, hash(key))))
                .toList();
        if (!stale.stream().allMatch(independence::holdsFor)) {
            LOG.warn(
                    "Varve cannot prove that the query of {} computes each partition from that partition's rows alone. It is run for one partition at a time,"
                            + " so a window function, LIMIT, aggregate, join or subquery in it sees no rows of source from any other.",
                    target.name());
        }
        if (!dryRun) {
            groupIntoWindows(stale).forEach(this::build);
            target = recipe.saveIn(spark, target.refreshed());
        }
        WindowContents after = contents(keys);
        Set<TimeKey> built = Set.copyOf(stale);
        return keys.stream()
                .map(key -> {
                    Long rows = dryRun && built.contains(key)
                            ? null
                            : after.at(key).map(WindowContents.Partition::rows).orElse(0L);
                    String status = frozen.contains(key)
                            ? "frozen"
                            : !built.contains(key) ? "fresh" : rows != null && rows == 0 ? "empty" : "built";
                    return ComputedRows.row(key.toString(), status, rows);
                })
                .toList();
    }

    /** The partitions that have or had source rows, in ascending order. */
    public List<TimeKey> impliedPartitions() {
        return new ImpliedPartitions(spark, source, target, timeRanges)
                .find(hashes.source().occupied());
    }

    /** Columns are matched by name if the target has all the query's columns, and otherwise by position. */
    static boolean matchesColumnsByName(List<String> columns, TableState target) {
        return columns.stream()
                .allMatch(name -> Schema.named(target.schema().fields(), name).isPresent());
    }

    private WindowContents contents(List<TimeKey> keys) {
        return keys.isEmpty()
                        || (long) keys.get(keys.size() - 1).ordinal()
                                        - keys.get(0).ordinal()
                                >= TimeWindow.MAX_SIZE
                ? new WindowContents(target, ScanScope.ALL)
                : WindowContents.of(target, new TimeWindow(keys.get(0), keys.get(keys.size() - 1)));
    }

    /**
     * Returns the source hash of a partition. If the target allows windows, an earlier build may have run the query
     * over several partitions at once. So the hash also records when a partition has to be built alone, and the result
     * of such a build then counts as stale.
     */
    private String hash(TimeKey key) {
        return hashes.of(
                timeRanges.times(TimeWindow.of(key)), timeRanges.target().allowWindow() && !independence.holdsFor(key));
    }

    /** Whether retention may have deleted some of the partition's source rows, or would delete the partition itself. */
    private boolean isFrozen(TimeKey key) {
        return retentionCutoff(source)
                        .filter(cutoff -> timeRanges.times(TimeWindow.of(key)).min() < cutoff)
                        .isPresent()
                || retentionCutoff(target)
                        .filter(cutoff -> key.bounds().toMicros() <= cutoff)
                        .isPresent();
    }

    private Optional<Long> retentionCutoff(TableState table) {
        return DataRetention.cutoff(table.version().definition(), now).map(DataRetention::micros);
    }

    private List<TimeWindow> groupIntoWindows(List<TimeKey> keys) {
        List<TimeWindow> windows = new ArrayList<>();
        for (TimeKey key : keys) {
            boolean extendsLast = timeRanges.target().allowWindow()
                    && !windows.isEmpty()
                    && windows.get(windows.size() - 1).last().plus(1).equals(key)
                    && independence.holdsFor(key)
                    && independence.holdsFor(key.plus(-1));
            windows.add(new TimeWindow(
                    extendsLast ? windows.remove(windows.size() - 1).first() : key, key));
        }
        return windows;
    }

    private void build(TimeWindow window) {
        target = target.refreshed();
        Dataset<Row> rows = query.over(source, timeRanges.event(), timeRanges.times(window));
        WriteMode.InWindow mode = new WriteMode.InWindow(
                window, window.keys().stream().collect(Collectors.toMap(key -> key, this::hash)));
        WindowTarget table = new WindowTarget(spark, target, mode);
        if (matchesColumnsByName(List.of(rows.columns()), target)) {
            DirectAccess.append(table, rows, Map.of());
        } else {
            DirectAccess.appendByPosition(table, rows, Map.of());
        }
    }
}
