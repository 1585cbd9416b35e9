package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.spark.catalyst.SparkVersions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code TIME} with more than six digits, which only Spark 4.3 has. */
class NanosecondTimeTest extends LakeTest {
    /** Its first row is in a file that the first release wrote, in microseconds. It must never be written again. */
    private static final Path GOLDEN = Path.of("src/test/resources/golden/time-nanoseconds");

    private static final String ROWS =
            "SELECT id, at, array(at) AS list FROM (SELECT id, CAST('01:02:03.00000000' || id % 3 AS TIME(9)) AS at FROM range(0, 30, 1, 1))";
    private static final List<String> CONDITIONS = Stream.of("=", "<", ">")
            .map(test -> "at " + test + " CAST('01:02:03.000000001' AS TIME(9))")
            .toList();

    @BeforeEach
    void requireTheType() {
        org.junit.jupiter.api.Assumptions.assumeTrue(SparkVersions.isAtLeast("4.3"));
    }

    private void assertWhole() {
        sql(ROWS).createOrReplaceTempView("expected");
        assertSame("TABLE t", "TABLE expected");
        assertSameUnder(CONDITIONS);
        assertThat(rows("SELECT string(max(at)) FROM t")).containsExactly("01:02:03.000000002");
        assertThat(rows(call("verify('t', true)"))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "TBLPROPERTIES ('bloom-filter-columns' = 'at')",
                "TBLPROPERTIES ('sort-order' = 'at', " + TINY + ")",
                "PARTITIONED BY (at)",
                "PARTITIONED BY (bucket(4, at))"
            })
    void everyDigitIsStored(String structure) {
        sql("CREATE TABLE t " + structure + " AS " + ROWS);

        assertWhole();
    }

    @Test
    void everyDigitIsImported() {
        sql(ROWS).write().parquet(folder("_source").toString());
        sql("CREATE TABLE coarse (id BIGINT, at TIME(6), list ARRAY<TIME(6)>)");

        call("add_files('t', '" + folder("_source") + "', create => true)");

        assertWhole();
        assertRefused(
                () -> call("add_files('" + namespace + ".coarse', '" + folder("_source") + "')"),
                "VARVE_IMPORT_MISMATCH",
                "TIME(9)");
    }

    @Test
    void theCheckedInTableIsReadByTheUnitOfEachFile() throws IOException {
        FileUtils.copyDirectory(GOLDEN.toFile(), folder("t").toFile());

        assertThat(store("t").latest().readerFeatures()).containsExactly("time-nanoseconds");
        for (int round = 0; round < 2; round++) {
            assertThat(rows("SELECT id, string(at) FROM t"))
                    .containsExactly("1,01:02:03.123456", "2,01:02:03.123456789");
            assertThat(rows("SELECT id FROM t WHERE at = CAST('01:02:03.123456' AS TIME(9))"))
                    .containsExactly("1");
            assertThat(rows("SELECT id FROM t WHERE at > CAST('01:02:03.123456788' AS TIME(9))"))
                    .containsExactly("2");
            assertThat(rows(call("verify('t', true)"))).isEmpty();
            call("rewrite_data_files(table => 't', force => true)");
        }
    }
}
