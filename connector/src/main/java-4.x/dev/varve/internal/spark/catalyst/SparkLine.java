package dev.varve.internal.spark.catalyst;

import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.unsafe.types.VariantVal;

/** The calls that differ between Spark 3.5 and Spark 4, written for Spark 4. */
public final class SparkLine {
    /** Whether Spark looks a catalog's tables up again before it runs a query that was defined earlier. */
    public static final boolean RELOADS_TABLES = SparkVersions.isAtLeast("4.1");

    /** Whether Spark gives a write the options of the view that it writes through. */
    public static final boolean PASSES_VIEW_OPTIONS_TO_WRITES = true;

    private SparkLine() {}

    public static Dataset<Row> dataset(SparkSession spark, LogicalPlan plan) {
        return org.apache.spark.sql.classic.Dataset.ofRows((org.apache.spark.sql.classic.SparkSession) spark, plan);
    }

    /** Returns the two byte arrays of a variant: its value, then its metadata. */
    public static byte[][] variant(SpecializedGetters row, int ordinal) {
        VariantVal variant = row.getVariant(ordinal);
        return new byte[][] {variant.getValue(), variant.getMetadata()};
    }

    /** Adds a rule that sees a write before Spark checks its columns against the table's. */
    public static void beforeWriteChecks(
            SparkSessionExtensions extensions, Function<SparkSession, Rule<LogicalPlan>> rule) {
        extensions.injectHintResolutionRule(rule::apply);
    }
}
