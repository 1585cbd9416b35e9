package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.LateRules;
import dev.varve.internal.spark.catalyst.SparkLine;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** All the rules of the extension, and the phase of planning in which each runs. */
public final class PlannerRules {
    private PlannerRules() {}

    public static void addTo(SparkSessionExtensions extensions) {
        SparkLine.beforeWriteChecks(extensions, MergeSchema::new);
        LineRules.addTo(extensions);
        extensions.injectResolutionRule(spark -> new BindMetadataColumns());
        extensions.injectResolutionRule(spark -> new UnpadDeleteTarget());
        extensions.injectPostHocResolutionRule(RefuseBuiltInLike::new);
        extensions.injectOptimizerRule(NarrowUpdates::new);
        extensions.injectPreCBORule(InlineSubqueries::new);
        extensions.injectPreCBORule(BoundMergeTarget::new);
        extensions.injectPreCBORule(spark -> new InferTimeRanges());
        extensions.injectPreCBORule(spark -> new KeepGuardsFirst());
        extensions.injectPreCBORule(spark -> new LateRules(
                spark,
                List.of(
                        new KeepGuardsFirst.Unwrap(),
                        new InlineSubqueries.MarkScans(),
                        new AnswerFromManifests(),
                        new UseSearchIndex(),
                        new ReadVariantPaths(),
                        new SkipByVariantPaths(),
                        new FilterInScan(),
                        new RequestOrder(),
                        new SkipUpdateShuffle(),
                        new ArrangeLoad())));
    }
}
