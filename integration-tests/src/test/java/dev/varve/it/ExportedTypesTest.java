package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.spark.catalyst.SparkVersions;
import org.junit.jupiter.api.Test;

/** Types that Iceberg cannot read from the table's own files, so that an export copies them. */
class ExportedTypesTest extends ExportingTest {
    @Test
    void voidPartsThatGotATypeAreNull() {
        sql("CREATE TABLE t AS SELECT 1 AS id, map(1, NULL) AS m");
        export("");
        run("ALTER TABLE t ALTER COLUMN m.value TYPE STRING", "INSERT INTO t VALUES (2, map(2, 'k'))");

        assertThat(export("")).isEqualTo("1,1,0");
        assertExported();
    }

    @Test
    void timesOfDayAreCutToMicroseconds() {
        org.junit.jupiter.api.Assumptions.assumeTrue(SparkVersions.isAtLeast("4.3"));
        sql("CREATE TABLE t AS SELECT CAST('01:02:03.123456789' AS TIME(9)) AS at");

        assertThat(export("")).isEqualTo("0,1,0");
        assertThat(rows(spark.read()
                        .parquet(location.resolve("data").toString())
                        .selectExpr("string(at)")))
                .containsExactly("01:02:03.123456");
    }
}
