package dev.varve.internal.spark.imports;

import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.spark.catalog.WarehouseCatalog;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * What either import is asked to do.
 *
 * @param table the parts of the table's name within the catalog
 * @param copy whether to write every row anew, so that the table does not depend on the source
 * @param force whether to add again what has been imported before, unless the table still reads it in place
 * @param partitioning of a table that is created; absent to follow the source
 * @param properties of a table that is created
 */
public record ImportRequest(
        SparkSession spark,
        WarehouseCatalog catalog,
        List<String> table,
        boolean copy,
        boolean force,
        @Nullable List<PartitionTerm> partitioning,
        Map<String, String> properties) {}
