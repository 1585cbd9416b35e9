package dev.varve.internal.spark.catalyst.rules;

import org.apache.spark.sql.SparkSessionExtensions;

/** The rules that only this line of Spark needs. Spark 3.5 has neither {@code WITH} options nor schema evolution. */
final class LineRules {
    private LineRules() {}

    static void addTo(SparkSessionExtensions extensions) {}
}
