package dev.varve.internal.spark.catalyst;

import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/** The calls that differ between Spark 3.5 and Spark 4, written for Spark 3.5. */
public final class SparkLine {
    /** Whether Spark looks a catalog's tables up again before it runs a query that was defined earlier. */
    public static final boolean RELOADS_TABLES = false;

    /** Whether Spark gives a write the options of the view that it writes through. */
    public static final boolean PASSES_VIEW_OPTIONS_TO_WRITES = false;

    private SparkLine() {}

    public static Dataset<Row> dataset(SparkSession spark, LogicalPlan plan) {
        return Dataset.ofRows(spark, plan);
    }

    /** Never called: a table with a variant column is refused when its schema is translated. */
    @SuppressWarnings("DoNotCallSuggester")
    public static byte[][] variant(SpecializedGetters row, int ordinal) {
        throw new IllegalStateException("Spark 3.5 has no variant type");
    }

    /** Adds a rule that sees a write before Spark checks its columns against the table's. */
    public static void beforeWriteChecks(
            SparkSessionExtensions extensions, Function<SparkSession, Rule<LogicalPlan>> rule) {
        extensions.injectResolutionRule(spark -> new DeferredChecks(rule.apply(spark)));
    }
}
