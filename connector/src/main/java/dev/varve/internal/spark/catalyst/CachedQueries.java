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
    /** Spark's public methods find a query by one name of a table, or one version of it, and look into no subquery. */
    private static final Method RECACHE = Arrays.stream(CacheManager.class.getDeclaredMethods())
            .filter(method -> method.getName().equals("recacheByCondition"))
            .findFirst()
            .orElseThrow();

    static {
        RECACHE.setAccessible(true);
    }

    private CachedQueries() {}

    /** Drops the rows of every cached query that reads such a table, and plans it again. It stays marked as cached. */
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
