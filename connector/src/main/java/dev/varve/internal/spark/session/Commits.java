package dev.varve.internal.spark.session;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.CommitResult;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.operations.WithSchemaChange;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.catalyst.CachedQueries;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.SchemaChange;
import dev.varve.internal.table.TableState;
import java.util.Collections;
import java.util.Map;
import org.apache.commons.collections4.map.LRUMap;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one way in which a Spark session commits, so that nothing that Spark has cached outlives the rows that it came from. */
public final class Commits {
    private static final Logger LOG = LoggerFactory.getLogger(Commits.class);

    private static final int REMEMBERED_TABLES = 1000;

    /** By table, the last version that this process has committed. */
    private static final Map<String, Long> LAST = Collections.synchronizedMap(new LRUMap<>(REMEMBERED_TABLES));

    private Commits() {}

    /** Whether this process is known to have committed a later version. It costs no call to storage. */
    public static boolean isSuperseded(TableVersion version) {
        return LAST.getOrDefault(version.uuid(), 0L) > version.version();
    }

    /** As {@link Committer#commit}. A commit that fails has seen other commits, or may have landed, so it refreshes too. */
    public static CommitResult commit(
            SparkSession spark,
            TableStore store,
            @Nullable TableVersion base,
            Operation operation,
            CommitContext context) {
        try {
            CommitResult result = Committer.commit(store, base, operation, context);
            LAST.put(result.version().uuid(), result.version().version());
            return result;
        } finally {
            refreshCaches(spark, store);
        }
    }

    /** Has Spark plan anew every cached query that reads the table, by whatever name. For changes that are no commit. */
    public static void refreshCaches(SparkSession spark, TableStore store) {
        try {
            CachedQueries.replan(
                    spark,
                    table -> table instanceof BackedByTable ours
                            && !ours.state().pinned()
                            && ours.state().store().paths().equals(store.paths()));
        } catch (RuntimeException e) {
            // Spark takes a query out of its cache before it plans it anew, so no stale rows are left.
            LOG.warn(
                    "A query of {} could not be planned again, and is no longer cached",
                    store.paths().root(),
                    e);
        }
    }

    /** The context of a commit by this session to the table's branch, with no transaction. */
    public static CommitContext context(SparkSession spark, TableState table) {
        return new CommitContext(table.ref(), spark.sparkContext().applicationId(), null, 0);
    }

    /** Commits an operation that was worked out from this state of the table. */
    public static CommitResult commit(SparkSession spark, TableState table, Operation operation) {
        return commit(spark, table, operation, context(spark, table));
    }

    public static CommitResult commit(
            SparkSession spark, TableState table, Operation operation, CommitContext context) {
        SchemaChange change = table.schemaChange();
        return commit(
                spark,
                table.store(),
                table.version(),
                change == null ? operation : new WithSchemaChange(change, operation),
                context);
    }
}
