package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.SparkVersions;
import org.apache.spark.sql.SparkSessionExtensions;

/** Adds the rules that only Spark 4 needs. */
final class LineRules {
    private LineRules() {}

    static void addTo(SparkSessionExtensions extensions) {
        extensions.injectHintResolutionRule(KeepOptionsApart::new);
        extensions.injectPostHocResolutionRule(RefuseUnsafeStatements::new);
        if (SparkVersions.isAtLeast("4.1")) {
            extensions.injectResolutionRule(spark -> new AcceptNarrowerSource());
        } else {
            extensions.injectHintResolutionRule(RefuseSchemaEvolution::new);
        }
        extensions.injectPostHocResolutionRule(spark -> new UniteWriteOptions());
    }
}
