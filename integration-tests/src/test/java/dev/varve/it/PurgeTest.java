package dev.varve.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.PinExport;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PurgeTest extends MaintenanceTestBase {
    private static final String SECRET = "zz-secret";
    private static final String SECRET_MICROS = "777777777";

    /** The secret is the greatest text and the latest time wherever it stands, so that bounds and keys have it too. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            (1, 'a', '?', NULL, NULL, !), (2, 'a', 'b', NULL, NULL, NULL)   | DELETE FROM t WHERE id = 1
            (1, '?', 'b', NULL, NULL, !)                                    | DELETE FROM t WHERE id = 1
            (1, 'a', 'b', NULL, NULL, !)                                    | DELETE FROM t WHERE id = 1
            (1, 'a', 'b', '?', NULL, NULL), (2, 'a', 'b', 'c', NULL, NULL)  | UPDATE t SET note = 'x' WHERE id = 1
            (1, 'a', 'b', 'c', NULL, NULL), (2, 'a', 'b', 'c', NULL, NULL)  | UPDATE t SET note = '?' WHERE id = 1; UPDATE t SET note = 'x'
            (1, 'b', 'b', '?', NULL, NULL), (2, 'b', 'b', 'c', NULL, NULL)  | UPDATE t SET note = 'x' WHERE id = 1; rewrite_data_files('t')
            (1, 'a', 'b', '?', NULL, NULL)                                  | ALTER TABLE t DROP COLUMN note
            (1, 'a', 'b', NULL, array(struct('x', '?')), NULL)              | ALTER TABLE t DROP COLUMN people.element.phone
            (1, '?', 'b', NULL, NULL, NULL)                                 | set_partitioning('t', ''); ALTER TABLE t DROP COLUMN region
            """)
    void anErasedValueIsInNoDecodedFile(String values, String erasure) {
        run(
                "CREATE TABLE t (id INT, region STRING, name STRING, note STRING, people ARRAY<STRUCT<who: STRING, phone: STRING>>, ts TIMESTAMP)"
                        + " PARTITIONED BY (region) TBLPROPERTIES ('sort-order' = 'name', 'event-time-column' = 'ts')",
                "INSERT INTO t VALUES (0, 'a', NULL, NULL, NULL, timestamp_micros(5))",
                "INSERT INTO t VALUES "
                        + values.replace("?", SECRET).replace("!", "timestamp_micros(" + SECRET_MICROS + ")"));
        for (String step : erasure.replace("?", SECRET).split("; ", -1)) {
            if (Character.isUpperCase(step.charAt(0))) {
                sql(step);
            } else {
                call(step);
            }
        }
        List<String> before = everything();
        expireAll();
        assertThat(filesWithTheSecret()).isNotEmpty();

        assertThat(rows(call("purge('t')").select("kind"))).containsOnly("snapshot");
        expireAll();

        assertThat(filesWithTheSecret()).isEmpty();
        assertThat(everything()).isEqualTo(before);
        long version = version();
        assertThat(rows(call("purge('t')"))).isEmpty();
        assertThat(version()).isEqualTo(version);
    }

    @Test
    void reportsEverythingElseThatKeepsACopy() throws IOException {
        run("CREATE TABLE t AS SELECT 0 AS id, 'clean' AS name");
        call("create_tag('t', 'harmless')");
        Path untouched = files("true").get(0);
        sql("INSERT INTO t SELECT /*+ COALESCE(1) */ * FROM VALUES (1, '" + SECRET + "'), (2, 'b')");
        call("create_tag('t', 'march')");
        call("create_branch('t', 'audit')");
        Committer.commit(store(), store().latest(), new PinExport("shared", 2L), CommitContext.main());
        sql("DELETE FROM t WHERE id = 1");
        Files.writeString(folder("t").resolve("data/lost.parquet"), SECRET);

        assertThat(rows(call("purge('t')").selectExpr("kind", "substring_index(name, '/', -1)")))
                .containsExactly(
                        "branch,audit",
                        "export,shared",
                        "orphan_file,lost.parquet",
                        "snapshot,2",
                        "snapshot,6",
                        "tag,march");

        assertThat(files("true")).contains(untouched);
        call("delete_tag('t', 'march')");
        call("delete_branch('t', 'audit')");
        Committer.commit(store(), store().latest(), new PinExport("shared", null), CommitContext.main());
        assertThat(rows(call("remove_orphan_files('t', current_timestamp())").select("size_bytes")))
                .containsExactly("9");
        expireAll();
        assertThat(filesWithTheSecret()).isEmpty();
        assertSound();
    }

    @Test
    void triesAgainWhenItLosesARace() {
        run(
                "CREATE TABLE t AS SELECT id, if(id < 2, '" + SECRET + "', 'a') AS name FROM range(0, 9, 1, 1)",
                "DELETE FROM t WHERE id = 0");

        race(() -> call("purge('t')"), "data", () -> sql("DELETE FROM t WHERE id = 1"));
        expireAll();

        assertThat(filesWithTheSecret()).isEmpty();
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(7);
    }

    @Test
    void copiesLiveRowsOutOfAnImportedFileAndReportsIt() throws IOException {
        Path source = folder("source");
        sql("SELECT id, if(id = 0, '" + SECRET + "', 'a') AS name FROM range(0, 9, 1, 1)")
                .write()
                .parquet(source.toString());
        call("add_files('t', '" + source + "', create => true)");
        Path imported = files("imported").get(0);
        byte[] original = Files.readAllBytes(imported);
        sql("UPDATE t SET name = 'b' WHERE id % 2 = 1");
        assertThat(rewrite("")).isEqualTo("0,0,1,0");
        assertSound();
        sql("DELETE FROM t WHERE id = 0");
        List<String> before = everything();

        assertThat(rows(call("purge('t')").where("kind <> 'snapshot'").select("kind", "name")))
                .containsExactly("imported_file,file:" + imported);
        expireAll();

        assertThat(filesWithTheSecret()).isEmpty();
        assertThat(everything()).isEqualTo(before);
        assertThat(imported).hasBinaryContent(original);
    }

    private void expireAll() {
        call("expire_snapshots('t', older_than => current_timestamp())");
    }

    private List<Path> filesWithTheSecret() {
        try (Stream<Path> files = Files.walk(folder("t"))) {
            List<Path> found = new ArrayList<>();
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String text = file + decoded(file);
                if (text.contains(SECRET) || text.contains(SECRET_MICROS)) {
                    found.add(file);
                }
            }
            return found;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The raw bytes, and what other people's decoders make of them. */
    private String decoded(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        StringBuilder text = new StringBuilder(new String(bytes, StandardCharsets.ISO_8859_1));
        if (file.getParent().endsWith("manifests")) {
            try (InputStream frames = new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(bytes))) {
                text.append(new String(frames.readAllBytes(), UTF_8));
            }
        } else if (file.toString().endsWith(".parquet")) {
            org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(file.toUri());
            try (ParquetReader<Group> rows = ParquetReader.builder(new GroupReadSupport(), path)
                    .withConf(spark.sparkContext().hadoopConfiguration())
                    .build()) {
                for (Group row = rows.read(); row != null; row = rows.read()) {
                    text.append(row);
                }
            }
        }
        return text.toString();
    }
}
