package dev.varve.internal.spark.catalyst.rules;

import org.apache.spark.sql.SparkSessionExtensions;

/** Adds the rules that only Spark 4 needs. */
final class LineRules {
    private LineRules() {}

    static void addTo(SparkSessionExtensions extensions) {
        extensions.injectHintResolutionRule(KeepOptionsApart::new);
        extensions.injectPostHocResolutionRule(RefuseUnsafeStatements::new);
        extensions.injectResolutionRule(spark -> new AcceptNarrowerSource());
        extensions.injectPostHocResolutionRule(spark -> new UniteWriteOptions());
    }
}
