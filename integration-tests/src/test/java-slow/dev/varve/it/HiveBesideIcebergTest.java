package dev.varve.it;

import java.util.Map;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class HiveBesideIcebergTest extends HiveCatalogSuite {
    /** Iceberg's own client reaches the same embedded metastore. */
    @Override
    Map<String, String> sessionCatalog() {
        return Map.of(
                "spark.sql.catalog.spark_catalog", "org.apache.iceberg.spark.SparkSessionCatalog",
                "spark.sql.catalog.spark_catalog.type", "hive",
                "iceberg.engine.hive.lock-enabled", "false");
    }

    @Override
    String otherFormat() {
        return "iceberg";
    }
}
