package dev.varve.spark;

import dev.varve.internal.spark.rules.BindMetadataColumns;
import dev.varve.internal.spark.rules.LineRules;
import dev.varve.internal.spark.rules.MergeSchema;
import dev.varve.internal.spark.rules.NarrowUpdates;
import dev.varve.internal.spark.rules.RequestOrder;
import dev.varve.internal.spark.rules.SkipUpdateShuffle;
import dev.varve.internal.spark.rules.UnpadDeleteTarget;
import dev.varve.internal.spark.shims.LateRules;
import dev.varve.internal.spark.shims.SparkLine;
import dev.varve.internal.spark.shims.SparkVersions;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Optional planner rules, for {@code spark.sql.extensions}. With them, updates read only the columns that they use, and
 * sorts, windows and joins use the order and partitions that tables already have. They also make up for
 * faults in Spark's handling of options and metadata columns.
 */
public final class VarveExtensions implements SparkSessionExtensionsProvider {
    /** Called by Spark. */
    public VarveExtensions() {}

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        SparkVersions.requireServed();
        SparkLine.beforeWriteChecks(extensions, MergeSchema::new);
        LineRules.addTo(extensions);
        extensions.injectResolutionRule(spark -> new BindMetadataColumns());
        extensions.injectResolutionRule(spark -> new UnpadDeleteTarget());
        extensions.injectOptimizerRule(NarrowUpdates::new);
        extensions.injectPreCBORule(
                spark -> new LateRules(spark, List.of(new RequestOrder(), new SkipUpdateShuffle())));
        return BoxedUnit.UNIT;
    }
}
