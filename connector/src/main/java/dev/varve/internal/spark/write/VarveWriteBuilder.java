package dev.varve.internal.spark.write;

import dev.varve.VarveException;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.catalyst.AcceptsUpdateMode;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.table.TableState;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDynamicOverwrite;
import org.apache.spark.sql.connector.write.SupportsOverwriteV2;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriteBuilder;

/** Builds a write. Spark tells it whether the write appends or overwrites, and which rows an overwrite replaces. */
public class VarveWriteBuilder implements SupportsOverwriteV2, SupportsDynamicOverwrite {
    private final SparkSession spark;
    private final TableState table;
    private final boolean canEvaluateTransforms;
    private final WriteOptions options;
    private final LogicalWriteInfo info;
    private WriteMode mode = new WriteMode.Appending();

    private VarveWriteBuilder(
            SparkSession spark,
            TableState table,
            boolean canEvaluateTransforms,
            WriteOptions options,
            LogicalWriteInfo info) {
        this.spark = spark;
        this.table = table;
        this.canEvaluateTransforms = canEvaluateTransforms;
        this.options = options;
        this.info = info;
    }

    /** A stream of updated rows needs a table in which a new row replaces the one with its key. */
    public static WriteBuilder of(
            SparkSession spark,
            TableState table,
            boolean canEvaluateTransforms,
            WriteOptions options,
            LogicalWriteInfo info) {
        final class Upserting extends VarveWriteBuilder implements AcceptsUpdateMode {
            Upserting() {
                super(spark, table, canEvaluateTransforms, options, info);
            }
        }
        UniqueKey key = table.definition().uniqueKey();
        return key != null && key.onDuplicate() == UniqueKey.OnDuplicate.REPLACE
                ? new Upserting()
                : new VarveWriteBuilder(spark, table, canEvaluateTransforms, options, info);
    }

    @Override
    public WriteBuilder overwrite(Predicate[] predicates) {
        TranslatedPredicate rows = TranslatedPredicate.of(
                List.of(predicates), table.schema(), table.structure().timeColumns());
        if (!rows.exact()) {
            throw VarveException.of(
                    "VARVE_INVALID_CONDITION",
                    "Cannot overwrite " + table.name() + " by " + Arrays.toString(predicates)
                            + ": here a condition may only compare columns with constants.",
                    "Give it as the replaceWhere option, which takes any SQL condition.");
        }
        mode = new WriteMode.Matching(CharPadding.apply(rows.filter(), table.schema()));
        return this;
    }

    @Override
    public WriteBuilder overwriteDynamicPartitions() {
        mode = new WriteMode.Dynamic();
        return this;
    }

    @Override
    public Write build() {
        return new TableWrite(spark, table, canEvaluateTransforms, options.mode(spark, table, mode), options, info);
    }
}
