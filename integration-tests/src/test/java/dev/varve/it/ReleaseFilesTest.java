package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.spark.Procedures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.StreamSupport;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Opens, resumes and writes to the tables, checkpoints and export that the jar of release cbb99bd wrote. */
class ReleaseFilesTest extends StreamTest {
    static final Path GOLDEN = Path.of("src/test/resources/golden/release-cbb99bd");

    private static final String EXPORT = "viewfs://golden/outside/export";
    private static final String LATE_ROW = " VALUES (99, TIMESTAMP '2026-03-01 01:00', 5)";

    /** Imports and exports are named by absolute paths, so they go through a mount that can lead anywhere. */
    @Override
    Map<String, String> storage() {
        return Map.of(
                WAREHOUSE_KEY,
                folder("lake").toString(),
                "spark.sql.catalog.mounted",
                "dev.varve.spark.VarveCatalog",
                "spark.sql.catalog.mounted.warehouse",
                "viewfs://golden/outside/lake",
                "fs.viewfs.impl.disable.cache",
                "true",
                "fs.viewfs.mounttable.golden.link./outside",
                folder("outside").toUri().toString());
    }

    @BeforeEach
    void copyTheFiles() throws IOException {
        FileUtils.copyDirectory(GOLDEN.toFile(), folder("").toFile());
        sql("USE lake.golden");
    }

    /** The rows that the release delivered, and then those that this build does. */
    private List<String> resume(Dataset<Row> stream, String checkpoint) throws Exception {
        List<String> delivered = new ArrayList<>(Files.readAllLines(folder(checkpoint + ".delivered")));
        delivered.addAll(drain(stream.drop("ts"), checkpoint));
        return delivered;
    }

    private List<String> refresh(String table) {
        return inOrder(call("materialize(table => 'golden." + table + "', window => '2026-03-01..2026-03-02')")
                .select("status"));
    }

    private void assertSound(String table) {
        assertThat(rows(call("verify('golden." + table + "', true)"))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "first-batch, false",
        "snapshot, false",
        "snapshot, true",
        "snapshot-committed, false",
        "commits, false",
        "commits, true"
    })
    void aStreamResumesWithNoRowLostOrDoubled(String checkpoint, boolean withEventTimeOrder) throws Exception {
        sql("INSERT INTO events" + LATE_ROW);
        Dataset<Row> stream = stream()
                .option("maxFilesPerTrigger", 2)
                .option("withEventTimeOrder", withEventTimeOrder)
                .table("events");

        assertThat(resume(stream, checkpoint))
                .hasSize(15)
                .containsExactlyInAnyOrderElementsOf(rows("SELECT id, v FROM events"));
    }

    @Test
    void aStreamOfChangesResumesInsideACommit() throws Exception {
        assertThat(resume(stream().table("golden.edited.changes").drop("_commit_timestamp"), "changes"))
                .containsExactlyInAnyOrder(
                        "0,0,insert,0",
                        "1,1,insert,0",
                        "2,4,insert,0",
                        "3,9,insert,0",
                        "0,0,update_preimage,2",
                        "0,-1,update_postimage,2",
                        "2,4,update_preimage,2",
                        "2,-1,update_postimage,2",
                        "1,1,delete,3",
                        "4,16,insert,4",
                        "5,25,insert,4");
    }

    @Test
    void theSinkDoesNotWriteAReplayedBatchAgain() throws Exception {
        assertThat(number("SELECT count(*) FROM copied")).isEqualTo(6);

        once(stream().table("events"), "sink").toTable("copied").awaitTermination();

        assertSame("SELECT * FROM copied", "SELECT * FROM events");
        assertSound("copied");
    }

    @Test
    void aTableKeepsItsEditsRefsAndImportLedger() {
        assertThat(rows("SELECT id, v FROM edited")).containsExactly("0,-1", "2,-1", "3,9", "4,16", "5,25");
        assertThat(rows("SELECT v FROM edited VERSION AS OF 'loaded'")).containsExactly("0", "1", "4", "9");
        assertThat(rows("SELECT DISTINCT kind FROM golden.edited.files"))
                .containsExactly("data", "deletion", "overlay");

        call("fast_forward('golden.edited', 'main', 'next')");
        call("add_files('golden.edited', 'viewfs://golden/outside/source')");
        sql("UPDATE edited SET v = v + 1");
        call("rewrite_data_files(table => 'golden.edited', force => true)");

        assertThat(rows("SELECT id, v FROM edited")).containsExactly("0,0", "2,0", "4,17", "5,26");
        assertSound("edited");
    }

    @Test
    void aRollupStaysFreshUnlessItsRowsWereWrong() {
        for (String table : List.of("daily", "tumbling", "lag_by_day")) {
            assertThat(refresh(table)).as(table).containsExactly("fresh", "fresh");
        }
        assertThat(rows("SELECT b FROM lag_in_a_run WHERE a = 2")).containsExactly("3");
        assertThat(refresh("lag_in_a_run")).containsExactly("built", "built");
        assertSame("SELECT * FROM lag_in_a_run", "SELECT * FROM lag_by_day");

        sql("INSERT INTO events" + LATE_ROW);
        assertThat(refresh("daily")).containsExactly("built", "fresh");
        assertThat(rows("SELECT * FROM daily")).containsExactly("2026-03-01,3,11", "2026-03-02,2,18");
        assertSound("daily");
    }

    @Test
    void anExportIsReadAndRefreshed() throws IOException {
        assertThat(exported()).containsExactly("0,-1", "1,1", "2,4", "3,9");

        sql("INSERT INTO mounted.golden.exported" + LATE_ROW);
        Dataset<Row> refreshed = Procedures.call(spark, "export_iceberg", Map.of("table", "mounted.golden.exported"));

        assertThat(rows(refreshed.select("export", "kept_files"))).containsExactly(EXPORT + ",2");
        assertThat(exported()).containsExactly("0,-1", "1,1", "2,4", "3,9", "99,5");
    }

    @Test
    void anExportFollowsChangesToItsCopiedAndItsReferencedFragment() throws IOException {
        String table = "mounted.golden.exported";
        sql("ALTER TABLE " + table + " SET TBLPROPERTIES ('single-writer' = 'true', 'history-retention' = '0', "
                + ExportingTest.LIVE + ")");
        assertThat(folder("outside/export/data").toFile().list())
                .singleElement()
                .asString()
                .endsWith(".f1v1.parquet");

        sql("UPDATE " + table + " SET v = 7 WHERE id IN (1, 2)");
        assertThat(exported()).containsExactly("0,-1", "1,7", "2,7", "3,9");
        sql("DELETE FROM " + table + " WHERE id IN (0, 3)");
        assertThat(exported()).containsExactly("1,7", "2,7");
        assertThat(folder("outside/export/data").toFile().list()).noneMatch(name -> name.endsWith(".f1v1.parquet"));
    }

    private List<String> exported() throws IOException {
        try (CloseableIterable<org.apache.iceberg.data.Record> rows = IcebergGenerics.read(
                        new HadoopTables(spark.sessionState().newHadoopConf()).load(EXPORT))
                .build()) {
            return StreamSupport.stream(rows.spliterator(), false)
                    .map(row -> row.getField("id") + "," + row.getField("v"))
                    .sorted()
                    .toList();
        }
    }
}
