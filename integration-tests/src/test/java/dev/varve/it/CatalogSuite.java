package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.internal.spark.catalyst.SessionCatalogs;
import dev.varve.internal.spark.session.BackedByTable;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Micros;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every kind of catalog must do. Each kind runs these tests through a subclass. */
abstract class CatalogSuite extends StreamTest {
    static final String EVENTS = " AS SELECT id, timestamp_seconds(id * 43200) AS ts, 0 AS n FROM range(0, 4, 1, 1)";

    /** Whether a table's folder is its name, so that a rename moves the folder. */
    boolean namesAreFolders() {
        return false;
    }

    /** Whether the catalog decides commits, and so keeps writers by path out. */
    boolean decidesCommits() {
        return false;
    }

    String full(String table) {
        return catalog() + "." + namespace + "." + table;
    }

    /** A folder outside every warehouse. */
    Path outside(String name) {
        return Sparks.WAREHOUSE
                .resolveSibling(Sparks.WAREHOUSE.getFileName() + "-outside")
                .resolve(namespace)
                .resolve(name);
    }

    String at(String name) {
        return " LOCATION '" + outside(name) + "'";
    }

    @Override
    TableStore store(String table) {
        return ((BackedByTable) SessionCatalogs.table(spark, table).orElseThrow())
                .state()
                .store();
    }

    Path location(String table) {
        return Path.of(store(table).paths().root().substring("file:".length()));
    }

    List<String> rowsAt(Path folder) {
        return rows(spark.read().format("varve").load(folder.toString()));
    }

    void appendAt(Path folder, int id) {
        sql("SELECT " + id + " AS id").write().format("varve").mode("append").save(folder.toString());
    }

    List<String> tables() {
        return rows(sql("SHOW TABLES").where("NOT isTemporary").select("tableName"));
    }

    @Test
    void aNamespaceIsCreatedDescribedAndDroppedWithItsOwnTables() {
        String other = catalog() + "." + namespace + "_other";
        run(
                "CREATE NAMESPACE " + other + " COMMENT 'note'",
                "ALTER NAMESPACE " + other + " SET PROPERTIES (k = 'v')",
                "CREATE TABLE " + other + ".own (id INT) USING varve",
                "CREATE TABLE " + other + ".given USING varve" + at("given") + " AS SELECT 1 AS id");
        Path own = location(other + ".own");

        assertThat(rows("SHOW NAMESPACES IN " + catalog())).contains(namespace, namespace + "_other");
        assertThat(rows("DESCRIBE NAMESPACE EXTENDED " + other)).contains("Comment,note", "Properties,((k,v))");
        assertThatThrownBy(() -> sql("CREATE NAMESPACE " + other)).hasMessageContaining("SCHEMA_ALREADY_EXISTS");
        assertThatThrownBy(() -> sql("DROP NAMESPACE " + other)).hasMessageContaining("SCHEMA_NOT_EMPTY");
        sql("DROP NAMESPACE " + other + " CASCADE");

        assertThat(rows("SHOW NAMESPACES IN " + catalog())).doesNotContain(namespace + "_other");
        assertThat(own).doesNotExist();
        appendAt(outside("given"), 2);
        assertThat(rowsAt(outside("given"))).containsExactly("1", "2");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTableIsChangedAlteredAndReadAsItWas(boolean extension) {
        useExtension(extension);
        run(
                "CREATE TABLE t USING varve PARTITIONED BY (days(ts), bucket(2, id))" + EVENTS,
                "INSERT INTO t VALUES (4, timestamp_seconds(0), 0)",
                "UPDATE t SET n = 1 WHERE id = 1",
                "DELETE FROM t WHERE id = 2",
                "MERGE INTO t USING (SELECT id, timestamp_seconds(0) AS ts, 2 AS n FROM range(4, 6)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
                "ALTER TABLE t ADD COLUMN later INT",
                "ALTER TABLE t RENAME COLUMN n TO m",
                "ALTER TABLE t SET TBLPROPERTIES ('team' = 'ops')");

        assertThat(rows(otherSession().sql("SELECT id, m, later FROM T")))
                .containsExactly("0,0,null", "1,1,null", "3,0,null", "4,2,null", "5,2,null");
        assertThat(rows("SHOW TBLPROPERTIES t")).contains("team,ops");
        assertThat(rows("SELECT id, n FROM t VERSION AS OF 0")).containsExactly("0,0", "1,0", "2,0", "3,0");
        assertThat(number("SELECT count(*) FROM t TIMESTAMP AS OF '"
                        + Micros.instant(store("t").read(3).committedAt()) + "'"))
                .isEqualTo(4);
        assertThat(about("SELECT count(*) FROM t.snapshots WHERE operation = 'update'"))
                .containsExactly("1");
        assertThat(rowsAt(location("t"))).isEqualTo(rows("TABLE t"));
    }

    @Test
    void proceduresWorkOnTheTableAndItsBranches() {
        sql("CREATE TABLE t USING varve PARTITIONED BY (days(ts))" + EVENTS);
        call("create_branch('t', 'next')");
        sql("UPDATE " + namespace + ".t.branch_next SET n = 7 WHERE id = 0");
        assertThat(number("SELECT sum(n) FROM t")).isZero();
        assertThatThrownBy(() -> sql("DROP TABLE " + namespace + ".t.branch_next"))
                .hasMessageMatching("(?s).*(VARVE_UNSUPPORTED_STATEMENT|REQUIRES_SINGLE_PART_NAMESPACE).*");

        call("fast_forward('t', 'main', 'next')");
        call("delete_branch('t', 'next')");
        call("rewrite_data_files(table => 't', force => true)");
        call("expire_snapshots('t', TIMESTAMP '2999-01-01')");
        spark.range(2).write().parquet(outside("plain").toString());
        call("add_files('" + namespace + ".imported', '" + outside("plain") + "', true)");
        sql("CREATE TABLE daily (day TIMESTAMP, n BIGINT) USING varve PARTITIONED BY (days(day))");
        call("materialize(table => '" + namespace + ".daily', source => 't', window => '1970-01-01..1970-01-03',"
                + " query => 'SELECT date_trunc(\"day\", ts) AS day, sum(n) AS n FROM source GROUP BY 1')");

        assertThat(store("t").floor()).isPositive();
        assertThat(rows("SELECT n FROM daily")).containsExactly("0", "7");
        assertThat(rows("TABLE imported")).containsExactly("0", "1");
        assertThat(rows(call("verify('t', true)"))).isEmpty();
        assertThat(tables()).containsExactly("daily", "imported", "t");
    }

    @Test
    void aStreamCopiesATableAndGoesOnFromItsCheckpoint() throws Exception {
        sql("CREATE TABLE t USING varve PARTITIONED BY (days(ts))" + EVENTS);
        once(stream().table("t"), "copy").format("varve").toTable("copy").awaitTermination();
        sql("SELECT 9L AS id, now() AS ts, 1 AS n")
                .write()
                .format("varve")
                .mode("append")
                .save(full("t"));
        once(stream().table("t"), "copy").format("varve").toTable("copy").awaitTermination();

        assertThat(rows("SELECT id FROM copy")).containsExactly("0", "1", "2", "3", "9");
        assertThat(drain(
                        stream()
                                .option("startingVersion", 1)
                                .table(namespace + ".t.changes")
                                .select("id", "_change_type"),
                        "changes"))
                .containsExactly("9,insert");
    }

    @Test
    void dataFramesCreateAppendAndReplaceByName() throws Exception {
        spark.range(2).write().format("varve").saveAsTable("t");
        spark.range(2, 3).write().format("varve").mode("append").saveAsTable("t");
        spark.range(3, 4).writeTo("t").append();
        assertThat(rows("TABLE t")).containsExactly("0", "1", "2", "3");

        spark.range(5, 6).write().format("varve").mode("overwrite").saveAsTable("t");
        spark.range(6, 7).write().format("varve").mode("append").save(full("saved"));

        assertThat(rows("TABLE t UNION ALL TABLE saved")).containsExactly("5", "6");
        assertThat(rows("SELECT * FROM t VERSION AS OF 0")).containsExactly("0", "1");
    }

    @Test
    void aRenamedTableKeepsItsHistoryAndFreesItsName() {
        run("CREATE TABLE old USING varve AS SELECT 1 AS id", "INSERT INTO old VALUES (2)");
        Path before = location("old");

        run(
                "ALTER TABLE old RENAME TO t",
                "CREATE TABLE old USING varve AS SELECT 3 AS id",
                "INSERT INTO t VALUES (4)");

        assertThat(location("t").equals(before)).isEqualTo(!namesAreFolders());
        assertThat(rows("TABLE t")).containsExactly("1", "2", "4");
        assertThat(rows("SELECT * FROM t VERSION AS OF 0")).containsExactly("1");
        assertThatThrownBy(() -> sql("ALTER TABLE old RENAME TO T")).hasMessageContaining("ALREADY_EXISTS");
        assertThatThrownBy(() -> sql("CREATE TABLE T (id INT) USING varve")).hasMessageContaining("ALREADY_EXISTS");
        Path renamed = location("t");
        run("DROP TABLE t", "DROP TABLE IF EXISTS t");
        assertThat(renamed).doesNotExist();
        assertThat(tables()).containsExactly("old");
        assertThat(rows("TABLE old")).containsExactly("3");
    }

    @Test
    void aFailedCreationLeavesNoName() {
        assertThatThrownBy(() ->
                        sql("CREATE TABLE t USING varve AS SELECT raise_error('bad row') || 'x' AS s FROM range(1)"))
                .hasMessageContaining("bad row");

        assertThat(tables()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCreationThatLosesTheNameLeavesNoTable(boolean winnerIsExternal) {
        SparkSession rival = otherSession();
        AtomicBoolean raced = new AtomicBoolean();
        String loser = "CREATE TABLE t USING varve" + (winnerIsExternal ? "" : at("loser")) + " AS SELECT 1 AS id";
        String winner = "CREATE TABLE t USING varve" + (winnerIsExternal ? at("winner") : "") + " AS SELECT 2 AS id";
        List<Path> losers = new CopyOnWriteArrayList<>();

        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && !done && path.endsWith(".manifest") && !raced.getAndSet(true)) {
                        losers.add(Path.of(path.replaceAll("^file:|/manifests/.*", "")));
                        CompletableFuture.runAsync(() -> rival.sql(winner)).join();
                    }
                },
                () -> assertRefused(() -> sql(loser), "VARVE_TABLE_EXISTS"));

        assertThat(rows("TABLE t")).containsExactly("2");
        assertThat(losers)
                .singleElement()
                .satisfies(metadata -> assertThat(metadata.resolve("0.json")).doesNotExist());
    }

    @Test
    void aTableAtALocationOutlivesItsNameUnlessItIsPurged() {
        run(
                "CREATE TABLE old USING varve" + at("t") + " AS SELECT 1 AS id",
                "ALTER TABLE old RENAME TO t",
                "INSERT INTO t VALUES (2)");
        assertThat(location("t")).isEqualTo(outside("t"));
        String creation = rows("SHOW CREATE TABLE t").get(0);

        sql("DROP TABLE t");
        assertThat(tables()).isEmpty();
        appendAt(outside("t"), 3);
        sql(creation);
        assertThat(rows("TABLE t")).containsExactly("1", "2", "3");

        sql("CREATE OR REPLACE TABLE t USING varve" + at("t") + " AS SELECT 4 AS id");
        assertThat(rowsAt(outside("t"))).containsExactly("4");
        sql("DROP TABLE t PURGE");
        assertThat(outside("t")).doesNotExist();
        assertThat(tables()).isEmpty();
    }

    @Test
    void aLocationNeverOverwritesOrSwallowsAnything() throws IOException {
        appendAt(outside("full"), 1);
        Files.writeString(Files.createDirectories(outside("theirs")).resolve("notes.txt"), "theirs");
        sql("CREATE TABLE t (id INT) USING varve");

        assertRefused(
                () -> sql("CREATE TABLE u USING varve" + at("full") + " AS SELECT 2 AS id"),
                "VARVE_LOCATION_IN_USE",
                "register_table");
        assertRefused(
                () -> sql("CREATE TABLE u (id STRING) USING varve" + at("full")),
                "VARVE_DEFINITION_MISMATCH",
                "id INT");
        assertRefused(
                () -> sql("CREATE TABLE u USING varve" + at("full") + " TBLPROPERTIES ('sort-order' = 'id')"),
                "VARVE_DEFINITION_MISMATCH");
        assertRefused(
                () -> sql("CREATE TABLE u (id INT) USING varve" + at("full/data/inner")),
                "VARVE_LOCATION_IN_USE",
                "inside the table");
        assertRefused(
                () -> sql("CREATE TABLE u (id INT) USING varve" + at("theirs")), "VARVE_LOCATION_IN_USE", "notes.txt");
        assertRefused(() -> sql("CREATE TABLE u USING varve" + at("nothing")), "VARVE_NOT_A_TABLE", "nothing");
        assertRefused(
                () -> call("register_table('" + namespace + ".u', '" + outside("theirs") + "')"), "VARVE_NOT_A_TABLE");
        assertRefused(() -> call("register_table('t', '" + outside("full") + "')"), "VARVE_TABLE_EXISTS");
        assertRefused(() -> call("unregister_table('" + namespace + ".u')"), "VARVE_NOT_A_TABLE");
        assertRefused(
                () -> sql("REPLACE TABLE t (id INT) USING varve" + at("elsewhere")),
                "VARVE_UNSUPPORTED_STATEMENT",
                "LOCATION");
        assertRefused(() -> sql("ALTER TABLE t SET" + at("full")), "VARVE_UNSUPPORTED_STATEMENT", "LOCATION");

        assertThat(tables()).containsExactly("t");
        appendAt(outside("full"), 2);
        assertThat(rowsAt(outside("full"))).containsExactly("1", "2");
    }

    @Test
    void aNameWhoseFolderIsGoneIsReportedAndCanBeDropped() throws IOException {
        sql("CREATE TABLE t USING varve" + at("t") + " AS SELECT 1 AS id");
        FileUtils.deleteDirectory(outside("t").toFile());

        assertRefused(() -> rows("TABLE t"), "VARVE_NOT_A_TABLE", outside("t").toString(), "DROP TABLE");
        sql("DROP TABLE t");

        assertThat(tables()).isEmpty();
    }

    @Test
    void aReleasedTableIsRegisteredUnchanged() throws IOException {
        Path released = ReleaseFilesTest.GOLDEN.resolve("lake/golden/edited");
        FileUtils.copyDirectory(released.toFile(), outside("t").toFile());

        call("register_table('t', '" + outside("t") + "')");

        assertThat(rows("SELECT v FROM t VERSION AS OF 'loaded'")).containsExactly("0", "1", "4", "9");
        assertThat(rows("SELECT id, v FROM t VERSION AS OF 3")).containsExactly("0,-1", "2,-1", "3,9");
        // A catalog that decides commits adds the one version that keeps other writers out.
        assertThat(changedFiles(released, outside("t")))
                .isEqualTo(decidesCommits() ? List.of("metadata/7.json", "metadata/hint.json") : List.of());
        assertThat(store("t").latest().refs()).isEqualTo(store("t").read(6).refs());

        assertThat(rows(call("unregister_table('t')"))).containsExactly("file:" + outside("t"));
        assertThat(tables()).isEmpty();
        assertThat(Sessions.store(spark, outside("t").toString(), Map.of())
                        .latest()
                        .writerFeatures())
                .isEmpty();
    }

    private static List<String> changedFiles(Path before, Path after) throws IOException {
        List<String> changed = new ArrayList<>();
        Set<String> names = new TreeSet<>();
        for (Path root : List.of(before, after)) {
            FileUtils.listFiles(root.toFile(), null, true)
                    .forEach(file -> names.add(root.relativize(file.toPath()).toString()));
        }
        for (String name : names) {
            if (!name.endsWith(".crc")
                    && !FileUtils.contentEquals(
                            before.resolve(name).toFile(), after.resolve(name).toFile())) {
                changed.add(name);
            }
        }
        return changed;
    }

    @Test
    void aNameIsNotGivenToATableThatIsNotAsDeclaredOrLiesInAnother() {
        Path outer = outside("outer");
        appendAt(outer, 1);
        appendAt(outer.resolve("inner"), 2);

        assertRefused(
                () -> call("register_table('t', '" + outer.resolve("inner") + "')"), "VARVE_LOCATION_IN_USE", "inside");
        String column =
                spark.read().format("varve").load(outer.toString()).schema().toDDL();
        assertRefused(
                () -> sql("CREATE TABLE t (" + column + " NOT NULL) USING varve LOCATION '" + outer + "'"),
                "VARVE_DEFINITION_MISMATCH");

        sql("CREATE TABLE t (" + column + ") USING varve");
        assertRefused(
                () -> spark.table("t")
                        .write()
                        .format("varve")
                        .mode("append")
                        .option("path", outer.toString())
                        .saveAsTable("t"),
                "VARVE_CONFLICTING_OPTIONS",
                "path");
    }
}
