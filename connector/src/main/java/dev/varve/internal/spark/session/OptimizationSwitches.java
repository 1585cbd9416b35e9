package dev.varve.internal.spark.session;

import org.apache.spark.sql.SparkSession;

/**
 * Session settings that turn an optimization off, to compare results or to work around a bug. All are on by default.
 */
public enum OptimizationSwitches {
    /** Pruning, skipping and filtering by the query's conditions. */
    PUSHDOWN("spark.varve.pushdown.enabled"),
    /** Reported orders, grouping, top-N and limits. */
    ORDER("spark.varve.order.enabled"),
    /** The extension's narrow updates. */
    NARROW_UPDATES("spark.varve.narrowUpdates.enabled");

    private final String key;

    OptimizationSwitches(String key) {
        this.key = key;
    }

    public boolean isOn(SparkSession spark) {
        return !spark.conf().get(key, "true").strip().equalsIgnoreCase("false");
    }
}
