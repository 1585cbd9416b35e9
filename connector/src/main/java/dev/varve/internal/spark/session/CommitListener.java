package dev.varve.internal.spark.session;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.table.TableState;
import org.apache.spark.sql.SparkSession;

/**
 * Work that follows a commit, such as the refresh of an export. Implementations are found by {@link
 * java.util.ServiceLoader}, so that they can live in packages above this one.
 *
 * <p>A listener runs on the committing thread, before the statement returns. It may commit through {@link Commits}.
 * The other listeners hear of such a commit, but the listener itself does not. A failure is logged and has no other
 * effect. A process can also die between a commit and its listeners, so each call must make up for missed ones.
 */
public interface CommitListener {
    /**
     * Called after a commit has succeeded, or was skipped because the table already had its transaction.
     *
     * @param table the branch that was written to, at the version that the commit made or found
     */
    void afterCommit(SparkSession spark, TableState table, Operation operation);
}
