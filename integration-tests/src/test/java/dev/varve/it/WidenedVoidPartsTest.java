package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.Features;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;

/** The feature {@code widened-void-parts}. */
class WidenedVoidPartsTest extends LakeTest {
    @Test
    void onlyATableWhoseListOrMapWidenedFromVoidAnnouncesIt() {
        run(
                "CREATE TABLE t AS SELECT 1 AS id, NULL AS x, array(NULL, NULL) AS a, map('k', NULL) AS m",
                "ALTER TABLE t ALTER COLUMN x TYPE INT");
        assertThat(store("t").latest().readerFeatures()).isEmpty();

        run(
                "ALTER TABLE t ALTER COLUMN a.element TYPE STRING",
                "ALTER TABLE t ALTER COLUMN m.value TYPE INT",
                "INSERT INTO t VALUES (2, 3, array('b'), map('l', 4))");

        assertThat(store("t").latest().readerFeatures()).containsExactly(Features.WIDENED_VOID_PARTS);
        assertRows(spark.table("t"));
    }

    /** The golden table was written by the statements above. */
    @Test
    void itsGoldenTableIsRead() {
        assertRows(spark.read()
                .format("varve")
                .load(Path.of("src/test/resources/golden/widened-void-parts")
                        .toAbsolutePath()
                        .toString()));
    }

    private static void assertRows(Dataset<Row> table) {
        assertThat(rows(table.selectExpr("id", "x", "to_json(a)", "to_json(m)")))
                .containsExactly("1,null,[null,null],{\"k\":null}", "2,3,[\"b\"],{\"l\":4}");
    }
}
