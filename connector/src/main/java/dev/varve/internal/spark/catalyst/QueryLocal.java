package dev.varve.internal.spark.catalyst;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.collections4.map.AbstractReferenceMap.ReferenceStrength;
import org.apache.commons.collections4.map.ReferenceIdentityMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.QueryPlanningTracker$;

/**
 * Holds values for as long as Spark plans one query, much as a {@link ThreadLocal} holds them for one thread. A query
 * is identified by the tracker that Spark sets on the planning thread.
 */
public final class QueryLocal<K, V> {
    private final Map<Object, Map<K, V>> byQuery =
            Collections.synchronizedMap(new ReferenceIdentityMap<>(ReferenceStrength.WEAK, ReferenceStrength.HARD));

    /** The values of the query that this thread is analyzing or optimizing; empty if it is doing neither. */
    public Optional<Map<K, V>> values() {
        scala.Option<QueryPlanningTracker> tracker = QueryPlanningTracker$.MODULE$.get();
        if (tracker.isEmpty()) {
            return Optional.empty();
        }
        Object query = RunningStatement.of(SparkSession.active())
                .flatMap(RunningStatement::multiInsertIdentity)
                .orElseGet(tracker::get);
        return Optional.of(byQuery.computeIfAbsent(query, unused -> new HashMap<>()));
    }
}
