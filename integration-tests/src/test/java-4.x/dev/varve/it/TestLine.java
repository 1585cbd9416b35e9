package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What the tests do differently on Spark 4. */
final class TestLine {
    static final boolean SPARK_4 = true;

    private TestLine() {}

    static Dataset<Row> call(SparkSession spark, String catalog, String procedure) {
        return spark.sql("CALL " + catalog + ".system." + procedure);
    }

    static void assertSameRows(Dataset<Row> actual, Dataset<Row> expected) {
        assertThat(LakeTest.rows(actual)).isEqualTo(LakeTest.rows(expected));
    }
}
