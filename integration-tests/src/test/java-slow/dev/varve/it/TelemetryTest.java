package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.function.Failable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real logs and spans, whose files overlap, streamed twice over. */
@Tag("slow")
class TelemetryTest extends StreamTest {
    private static final int FILES_PER_BATCH = Integer.getInteger("varve.telemetry.files", 4);

    /** Two keys of the logs have several different lines, which would replace one another without a sequence column. */
    @ParameterizedTest
    @CsvSource({"logs, TimeUnixNano, PodName, Timestamp, 168599", "spans, StartTimeUnixNano, SpanID, , 321068"})
    void aSecondPassAfterAnInterruptedFirstWritesNoFile(
            String kind, String nanos, String name, String sequence, long distinct) throws Exception {
        spark.conf().set("spark.sql.shuffle.partitions", "1");
        String files = TestData.folder("telemetry").resolve(kind).toString();
        Map<String, String> csv = Map.of("header", "true", "escape", "\"");
        Dataset<Row> rows = spark.readStream()
                .options(csv)
                .option("maxFilesPerTrigger", FILES_PER_BATCH)
                .schema(spark.read().options(csv).csv(files).schema())
                .csv(files)
                .selectExpr("timestamp_micros(bigint(" + nanos + ") div 1000) AS ts", "*");
        sql("CREATE TABLE t (" + rows.schema().toDDL()
                + ") PARTITIONED BY (hours(ts)) TBLPROPERTIES ('unique-key' = 'ts, " + nanos + ", " + name
                + "', 'auto-maintain' = 'true')");
        if (sequence != null) {
            sql("ALTER TABLE t SET TBLPROPERTIES ('sequence-column' = '" + sequence + "')");
        }

        // The stream loses its storage just as a version has been published.
        Path lastVersion = folder("t").resolve("metadata/" + 40 / FILES_PER_BATCH + ".json");
        WatchedFiles.with(
                (call, path, done) -> {
                    if (path.contains("/t/") && Files.exists(lastVersion)) {
                        throw new IOException("killed");
                    }
                },
                () -> assertThatThrownBy(() -> once(rows, "first").toTable("t").awaitTermination())
                        .hasStackTraceContaining("killed"));
        once(rows, "first").toTable("t").awaitTermination();
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(distinct);

        List<String> second = WatchedFiles.calls(
                () -> Failable.run(() -> once(rows, "second").toTable("t").awaitTermination()));
        assertThat(second)
                .anyMatch(call -> call.startsWith("open") && call.contains("/t/data/"))
                .noneMatch(call -> call.startsWith("create") && call.contains("/t/data/"));
        assertThat(rows("SELECT count(*), count(DISTINCT " + nanos + ", " + name + ") FROM t"))
                .containsExactly(distinct + "," + distinct);
        assertThat(rows(call("verify('t')"))).isEmpty();
    }
}
