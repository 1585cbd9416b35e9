package dev.varve.internal.spark.rollups;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.TimeFilters;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.catalyst.statements.DirectAccess;
import dev.varve.internal.spark.scan.ScanSpec;
import dev.varve.internal.spark.scan.VarveScanBuilder;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A roll-up's query. It reads its input under the name {@code source}, which this class binds to the rows to process.
 */
record RollupQuery(SparkSession spark, String text) {
    /**
     * Parses the text by itself to check that it is exactly one query. Otherwise it could close the parentheses that
     * {@link #over(Dataset)} puts around it.
     */
    RollupQuery {
        SqlText.errorInQuery(spark, text).ifPresent(e -> {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "The query of a roll-up is not one SELECT statement: " + e.getMessage(),
                    "Correct it.",
                    e);
        });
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

    /** Applies the query to the source rows whose event time lies in a range. */
    Dataset<Row> over(TableState source, Field event, TimeRange times) {
        return over(rows(spark, source, TimeFilters.between(event, times)));
    }

    /** The rows of one version of a table that pass a filter. */
    static Dataset<Row> rows(SparkSession spark, TableState source, Filter filter) {
        return DirectAccess.read(spark, new FilteredTable(source, filter));
    }

    private record FilteredTable(TableState table, Filter rows) implements SupportsRead {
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
