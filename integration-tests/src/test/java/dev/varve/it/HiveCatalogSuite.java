package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** The catalog {@code lake} of the type {@code hive}, on Spark's embedded metastore. */
abstract class HiveCatalogSuite extends CatalogSuite {
    @Override
    SparkSession parentSession(boolean extension) {
        return extension ? Sparks.WithHive.EXTENDED : Sparks.WithHive.PLAIN;
    }

    @Override
    Map<String, String> storage() {
        Map<String, String> settings = new HashMap<>(Map.of("spark.sql.catalog.lake.type", "hive", WAREHOUSE_KEY, ""));
        settings.putAll(sessionCatalog());
        return settings;
    }

    /** The settings of {@code spark_catalog}. */
    Map<String, String> sessionCatalog() {
        return Map.of();
    }

    /** A format that the session catalog serves. */
    String otherFormat() {
        return "parquet";
    }

    String inSession(String table) {
        return "spark_catalog." + namespace + "." + table;
    }

    @Test
    void tablesOfOtherFormatsAreLeftAlone() {
        run(
                "CREATE TABLE " + inSession("other") + " USING " + otherFormat() + " AS SELECT 1 AS id",
                "CREATE TABLE t USING varve AS SELECT id + 1 AS id FROM " + inSession("other"));

        assertThat(tables()).containsExactly("t");
        assertRefused(() -> sql("CREATE OR REPLACE TABLE other (id INT)"), "VARVE_NAME_IN_USE", "another format");
        assertRefused(() -> sql("ALTER TABLE t RENAME TO other"), "VARVE_NAME_IN_USE", "another format");
        assertRefused(() -> sql("DROP NAMESPACE lake." + namespace + " CASCADE"), "VARVE_NAME_IN_USE", "other formats");

        assertThat(rows("TABLE t UNION ALL TABLE " + inSession("other"))).containsExactly("1", "2");
    }

    @Test
    void aDatabaseIsNotDroppedWithAnotherTableDeepInItsFolder() {
        Path folder = outside("database");
        sql("CREATE NAMESPACE lake." + namespace + "_other LOCATION '" + folder + "'");
        sql("CREATE TABLE t USING varve LOCATION '" + folder.resolve("a/b") + "' AS SELECT 1 AS id");

        assertRefused(() -> sql("DROP NAMESPACE lake." + namespace + "_other"), "VARVE_LOCATION_IN_USE", "a/b");
        assertThat(rows("TABLE t")).containsExactly("1");
    }
}
