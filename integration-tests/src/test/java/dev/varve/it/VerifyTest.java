package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Value;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class VerifyTest extends MaintenanceTestBase {
    private List<String> faults() {
        return rows(call("verify('t')").selectExpr("kind", "substring_index(path, '/', -1)"));
    }

    @Test
    void aSoundTableOfEveryTypeHasNoFaultBeforeOrAfterARewrite() {
        sql(
                "CREATE TABLE t PARTITIONED BY (bucket(2, name), months(day)) TBLPROPERTIES ('sort-order' = 'local, price', 'event-end-time-column' = 'until') AS SELECT"
                        + " id, repeat('é', 40) || id % 3 AS name, date_from_unix_date(int(id) - 5) AS day, date_from_unix_date(int(id % 4)) AS until,"
                        + " timestamp_ntz'2026-03-01 10:00' AS local, cast(id / 3 AS DECIMAL(30, 2)) AS price,"
                        + " element_at(array(float('NaN'), float('-0.0'), NULL, float(1.5)), int(id % 4) + 1) AS f, id % 2 = 0 AS flag, binary('b') AS bytes,"
                        + " if(id % 3 = 0, NULL, named_struct('x', int(id), 'm', map('k', array(id)))) AS s FROM range(0, 20, 1, 1)");
        call("create_tag('t', 'old')");
        run(
                "UPDATE t SET f = 9, s.x = -1 WHERE id % 3 = 1",
                "ALTER TABLE t DROP COLUMN flag",
                "ALTER TABLE t ALTER COLUMN f TYPE DOUBLE",
                "ALTER TABLE t ADD COLUMN s.y INT");
        List<String> before = rows("SELECT to_json(struct(*)) FROM t");
        assertSound();

        rewrite("");
        assertSound();
        rewrite(", force => true");

        assertSound();
        assertThat(rows("SELECT to_json(struct(*)) FROM t")).isEqualTo(before);
    }

    @Test
    void namesEachFileThatIsMissingResizedOrDamaged() throws IOException {
        run(
                "CREATE TABLE t AS SELECT 0 AS n, id FROM range(0, 100, 1, 1)",
                "UPDATE t SET n = 1",
                "UPDATE t SET n = 2 WHERE id % 3 = 0",
                "DELETE FROM t WHERE id = 1");
        Path metadata = folder("t").resolve("metadata");
        Snapshot head = store().latest().main();
        List<Path> data = files("true");
        List<Path> described = List.of(
                metadata.resolve("1.json"),
                folder("t").resolve(head.manifestList().path()),
                folder("t").resolve(store().manifests(head).get(0).file().path()));

        for (Path file : Stream.concat(data.stream(), described.stream()).toList()) {
            byte[] sound = Files.readAllBytes(file);
            byte[] damaged = sound.clone();
            // In a Parquet file this is the body of the first page, which in the base file no query reads any more.
            damaged[file.toString().endsWith(".parquet") ? endOfFirstPage(sound) - 1 : sound.length / 2] ^= 1;
            Files.write(file, damaged);
            assertThat(faults()).containsExactly("corrupt_file," + file.getFileName());
            Files.write(file, sound);
        }
        Files.delete(data.get(0));
        Files.write(data.get(1), new byte[1], StandardOpenOption.APPEND);
        assertThat(faults())
                .containsExactly(
                        "file_size," + data.get(1).getFileName(),
                        "missing_file," + data.get(0).getFileName());
        Files.writeString(metadata.resolve("3.json"), "{");
        assertThat(rows(call("verify('t')"))).singleElement().asString().contains("corrupt_file", "3.json");
    }

    @Test
    void findsClaimsThatTheRowsContradict() {
        run(
                "CREATE TABLE t (id BIGINT NOT NULL, ts TIMESTAMP) PARTITIONED BY (days(ts))",
                "INSERT INTO t SELECT id, timestamp_seconds(id) FROM range(0, 10, 1, 1)");
        rewrite(", force => true");
        LiveFragment live = fragments().get(0);
        SortCertificate order = live.certificate().orElseThrow();
        FragmentPlacement elsewhere = new FragmentPlacement(
                0, List.of(Value.of(1)), new TimeRange(0, 5), live.placement().insertTime());
        SortCertificate backwards = new SortCertificate(order.fields(), order.last(), order.first(), 0L);

        append(new NewFragment(live.placement(), false, 10, copyOf(live, List.of()), order, Map.of()));
        assertThat(rows(call("verify('t')").select("kind", "detail")))
                .containsExactly("lineage,In snapshot 3, 10 rows have the id of another row.");

        append(new NewFragment(
                elsewhere,
                false,
                10,
                copyOf(live, List.of()),
                backwards,
                Map.of(1, new ColumnStats(Value.of(0), Value.of(8), 10, 0, 0, false))));
        append(new NewFragment(live.placement(), false, 10, copyOf(live, List.of(1)), order, Map.of()));
        assertThat(rows(call("verify('t')").select("fragment", "kind")))
                .containsExactly("3,certificate", "3,partition", "3,statistics", "3,time_range", "4,not_null");
    }

    private void append(NewFragment fragment) {
        Committer.commit(store(), store().latest(), new Append(List.of(fragment)), CommitContext.main());
    }

    private DataFile copyOf(LiveFragment live, List<Integer> withoutFields) {
        DataFile file = live.fragment().files().data().get(0);
        String path = store().paths().newDataFile(".parquet");
        try {
            Files.copy(folder("t").resolve(file.path()), folder("t").resolve(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return DataFile.plain(
                path,
                file.size(),
                file.footer(),
                file.fields().stream().filter(id -> !withoutFields.contains(id)).toList(),
                DataFile.INHERITED,
                false);
    }

    private static int endOfFirstPage(byte[] parquet) throws IOException {
        ByteArrayInputStream in = new ByteArrayInputStream(parquet, 4, parquet.length - 4);
        int body = org.apache.parquet.format.Util.readPageHeader(in).getCompressed_page_size();
        return parquet.length - in.available() + body;
    }
}
