package dev.varve.internal.spark.catalyst.rules;

import org.apache.spark.sql.SparkSessionExtensions;

/**
 * Adds the rules that only one Spark line needs. Spark 3.5 needs none, because it has neither {@code WITH} options nor
 * schema evolution.
 */
final class LineRules {
    private LineRules() {}

    static void addTo(SparkSessionExtensions extensions) {}
}
