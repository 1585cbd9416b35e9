package dev.varve.internal.spark.catalyst;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.CacheManager;
import org.apache.spark.sql.execution.CachedData;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** The queries that {@code CACHE TABLE} and {@code cache()} have given to Spark. */
public final class CachedQueries {
    /** A private method, because the public ones match only one name or version of a table and ignore subqueries. */
    private static final Method RECACHE = Arrays.stream(CacheManager.class.getDeclaredMethods())
            .filter(method -> method.getName().equals("recacheByCondition"))
            .findFirst()
            .orElseThrow();

    static {
        RECACHE.setAccessible(true);
    }

    private CachedQueries() {}

    /**
     * Drops the cached rows of every query that reads a changed table, and plans the query again. The query stays in
     * the cache, so Spark fills it again at the next use.
     */
    public static void replan(SparkSession spark, java.util.function.Predicate<Table> changed) {
        scala.Function1<CachedData, Object> isStale = cached -> Plans.withSubqueries(cached.plan())
                .anyMatch(node -> node instanceof DataSourceV2Relation relation && changed.test(relation.table()));
        try {
            RECACHE.invoke(spark.sharedState().cacheManager(), spark, isStale);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException("Spark could not plan a cached query", e);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Spark's cache has changed", e);
        }
    }
}
