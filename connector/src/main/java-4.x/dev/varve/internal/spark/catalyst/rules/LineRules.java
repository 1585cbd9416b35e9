package dev.varve.internal.spark.catalyst.rules;

import org.apache.spark.sql.SparkSessionExtensions;

/** The rules that only this line of Spark needs. */
final class LineRules {
    private LineRules() {}

    static void addTo(SparkSessionExtensions extensions) {
        extensions.injectHintResolutionRule(KeepOptionsApart::new);
        extensions.injectResolutionRule(spark -> new AcceptNarrowerSource());
        extensions.injectPostHocResolutionRule(spark -> new UniteWriteOptions());
    }
}
