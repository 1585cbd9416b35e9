package dev.varve.spark;

import dev.varve.internal.spark.catalyst.LateRules;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.catalyst.rules.BindMetadataColumns;
import dev.varve.internal.spark.catalyst.rules.LineRules;
import dev.varve.internal.spark.catalyst.rules.MergeSchema;
import dev.varve.internal.spark.catalyst.rules.NarrowUpdates;
import dev.varve.internal.spark.catalyst.rules.RequestOrder;
import dev.varve.internal.spark.catalyst.rules.SkipUpdateShuffle;
import dev.varve.internal.spark.catalyst.rules.UnpadDeleteTarget;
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
