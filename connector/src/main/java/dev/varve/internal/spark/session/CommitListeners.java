package dev.varve.internal.spark.session;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.table.TableState;
import java.util.HashSet;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls each {@link CommitListener}, and keeps their failures from the statement that has committed. */
final class CommitListeners {
    private static final Logger LOG = LoggerFactory.getLogger(CommitListeners.class);

    /** The listeners that are running on this thread. */
    private static final ThreadLocal<Set<CommitListener>> RUNNING = ThreadLocal.withInitial(HashSet::new);

    private final List<CommitListener> listeners;

    CommitListeners(List<CommitListener> listeners) {
        this.listeners = listeners;
    }

    static CommitListeners installed() {
        return new CommitListeners(
                ServiceLoader.load(CommitListener.class, CommitListener.class.getClassLoader()).stream()
                        .map(ServiceLoader.Provider::get)
                        .toList());
    }

    /** Throws nothing, not even an {@link Error}. A caller that saw a failure might write the same rows again. */
    void afterCommit(SparkSession spark, TableState table, Operation operation) {
        for (CommitListener listener : listeners) {
            if (!RUNNING.get().add(listener)) {
                continue;
            }
            try {
                listener.afterCommit(spark, table, operation);
            } catch (Throwable failure) {
                LOG.warn(
                        "Version {} of {} is committed, but {} failed after it.",
                        table.version().version(),
                        table.name(),
                        listener.getClass().getSimpleName(),
                        failure);
                if (failure instanceof InterruptedException) {
                    Thread.currentThread().interrupt();
                }
            } finally {
                RUNNING.get().remove(listener);
            }
        }
    }
}
