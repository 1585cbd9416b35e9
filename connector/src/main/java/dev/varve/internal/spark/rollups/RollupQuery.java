package dev.varve.internal.spark.rollups;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.TimeFilters;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.spark.scan.ScanSpec;
import dev.varve.internal.spark.scan.VarveScanBuilder;
import dev.varve.internal.spark.session.PartitionFunctions;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A user's query, in which the name {@code source} stands for rows of our choosing. */
record RollupQuery(SparkSession spark, String text) {
    /** Parsing it alone first proves that it is one whole query, which cannot escape the parentheses put around it. */
    RollupQuery {
        try {
            spark.sessionState().sqlParser().parseQuery(text);
            // On Spark 3.5 only this call insists on reaching the end of the text.
            spark.sessionState().sqlParser().parsePlan(text);
        } catch (ParseException e) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "The query of a roll-up is not one SELECT statement: " + e.getMessage(),
                    "Correct it.",
                    e);
        }
    }

    Dataset<Row> over(Dataset<Row> source) {
        String view = "varve_source_" + UUID.randomUUID().toString().replace("-", "");
        source.createOrReplaceTempView(view);
        try {
            return spark.sql("WITH source AS (TABLE " + view + ") SELECT * FROM (\n" + text + "\n)");
        } finally {
            spark.catalog().dropTempView(view);
        }
    }

    /** The query over the rows of one version of a table whose event time lies in a range. */
    Dataset<Row> over(TableState source, Field event, TimeRange times) {
        return over(rows(spark, source, TimeFilters.between(event, times)));
    }

    /** The rows of one version of a table that pass a filter. */
    static Dataset<Row> rows(SparkSession spark, TableState source, Filter filter) {
        return SparkLine.dataset(spark, Plans.relation(new Slice(source, filter), new PartitionFunctions(), null));
    }

    private record Slice(TableState table, Filter rows) implements SupportsRead {
        @Override
        public String name() {
            return table.name();
        }

        @Override
        @SuppressWarnings("deprecation")
        public StructType schema() {
            return SparkTypes.declared(table.schema().fields());
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.BATCH_READ);
        }

        @Override
        public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
            SparkSession spark = SparkSession.active();
            ScanSpec start =
                    new ScanSpec(table, table.schema().fields(), rows, Filter.all(), new RowArrangement.Free());
            return new VarveScanBuilder(spark, start, Options.forRead(Map.of()));
        }
    }
}
