package dev.varve.spark;

import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.catalyst.rules.PlannerRules;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/**
 * Optional planner rules, for {@code spark.sql.extensions}. With them, updates read only the columns that they use, and
 * sorts, windows and joins use the order and partitions that tables already have. They also work around bugs in Spark's
 * handling of options and metadata columns.
 */
public final class VarveExtensions implements SparkSessionExtensionsProvider {
    /** Called by Spark. */
    public VarveExtensions() {}

    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        SparkVersions.requireSupported();
        PlannerRules.addTo(extensions);
        return BoxedUnit.UNIT;
    }
}
