package dev.varve.internal.spark.imports;

import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.spark.catalog.RegistryCatalog;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The arguments that {@code add_files} and {@code import_iceberg} share.
 *
 * @param table the parts of the table's name within the catalog
 * @param copy whether to copy every row, so that the table does not depend on the source
 * @param force whether to import files again that were imported before, unless the table still reads them in place
 * @param partitioning the partitioning for a new table; absent to use the source's
 * @param properties the properties for a new table
 */
public record ImportRequest(
        SparkSession spark,
        RegistryCatalog catalog,
        List<String> table,
        boolean copy,
        boolean force,
        @Nullable List<PartitionTerm> partitioning,
        Map<String, String> properties) {}
