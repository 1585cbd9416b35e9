package dev.varve.internal.spark.catalyst;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.QueryPlanningTracker$;

/** Values that last for as long as Spark plans one query. Spark has a tracker for each query, and knows it on the planning thread. */
public final class QueryLocal<K, V> {
    private final Map<QueryPlanningTracker, Map<K, V>> byQuery = Collections.synchronizedMap(new WeakHashMap<>());

    /** The values of the query that this thread is analyzing or optimizing; empty if it is doing neither. */
    public Optional<Map<K, V>> values() {
        scala.Option<QueryPlanningTracker> query = QueryPlanningTracker$.MODULE$.get();
        return query.isEmpty()
                ? Optional.empty()
                : Optional.of(byQuery.computeIfAbsent(query.get(), unused -> new HashMap<>()));
    }
}
