package dev.varve.internal.spark.session;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.CommitResult;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.operations.WithSchemaChange;
import dev.varve.internal.errors.ErrorKind;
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

/**
 * Commits on behalf of a Spark session, and then refreshes Spark's cache and calls each {@link CommitListener}. Every
 * commit from Spark must go through this class. Otherwise cached queries would keep returning the old rows.
 */
public final class Commits {
    private static final Logger LOG = LoggerFactory.getLogger(Commits.class);

    private static final int REMEMBERED_TABLES = 1000;

    /** The last version that this process has committed to each table, by the table's UUID. */
    private static final Map<String, Long> LAST_COMMITTED =
            Collections.synchronizedMap(new LRUMap<>(REMEMBERED_TABLES));

    private static final CommitListeners LISTENERS = CommitListeners.installed();

    private Commits() {}

    /** Whether this process is known to have committed a later version. The check does not access storage. */
    public static boolean isSuperseded(TableVersion version) {
        return LAST_COMMITTED.getOrDefault(version.uuid(), 0L) > version.version();
    }

    /**
     * Calls {@link Committer#commit}. The cache is refreshed even after a failure, because another commit may have
     * changed the table, or this commit may have succeeded after all.
     */
    public static CommitResult commit(
            SparkSession spark,
            TableStore store,
            @Nullable TableVersion base,
            Operation operation,
            CommitContext context) {
        StatementRelocator relocator = new StatementRelocator(
                spark, store, operation instanceof WithSchemaChange evolving ? evolving.change() : null);
        CommitResult result;
        try {
            result = Committer.commit(store, base, operation, context, relocator);
            LAST_COMMITTED.put(result.version().uuid(), result.version().version());
        } catch (RuntimeException e) {
            if (!ErrorKind.COMMIT_UNKNOWN.matches(e)) {
                relocator.deleteUnused(false);
            }
            throw e;
        } finally {
            refreshCaches(spark, store);
        }
        relocator.deleteUnused(result.applied());
        LISTENERS.afterCommit(
                spark, new TableState(store.paths().root(), store, result.version(), context.ref(), false), operation);
        return result;
    }

    /**
     * Makes Spark plan again every cached query that reads the table, under any name. Call this directly after a change
     * that is not a commit, such as a drop.
     */
    public static void refreshCaches(SparkSession spark, TableStore store) {
        try {
            CachedQueries.replan(
                    spark,
                    table -> table instanceof BackedByTable varveTable
                            && !varveTable.state().pinned()
                            && varveTable.state().store().paths().equals(store.paths()));
        } catch (RuntimeException e) {
            // Spark removes a query from its cache before it plans it again, so no stale rows are left.
            LOG.warn(
                    "A query of {} could not be planned again, and is no longer cached",
                    store.paths().root(),
                    e);
        }
    }

    /** The context of a commit by this session to the table's branch, with no transaction. */
    public static CommitContext context(SparkSession spark, TableState table) {
        return CommitSettings.context(spark, table.ref());
    }

    /** Commits an operation that was computed from this state of the table. */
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
