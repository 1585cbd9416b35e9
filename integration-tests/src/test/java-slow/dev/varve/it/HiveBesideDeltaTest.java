package dev.varve.it;

import dev.varve.spark.VarveExtensions;
import io.delta.sql.DeltaSparkSessionExtension;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;

@Tag("slow")
class HiveBesideDeltaTest extends HiveCatalogSuite {
    private static final SparkSession PLAIN = Sparks.WithHive.withExtensions(new DeltaSparkSessionExtension());
    private static final SparkSession EXTENDED =
            Sparks.WithHive.withExtensions(new DeltaSparkSessionExtension(), new VarveExtensions());

    @Override
    SparkSession parentSession(boolean extension) {
        return extension ? EXTENDED : PLAIN;
    }

    @Override
    Map<String, String> sessionCatalog() {
        return Map.of(
                "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog",
                "spark.databricks.delta.snapshotPartitions", "1");
    }

    @Override
    String otherFormat() {
        return "delta";
    }
}
