package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.HandOver;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.TableStore;
import dev.varve.spark.Procedures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** The catalog {@code lake} of the type {@code jdbc}. */
abstract class JdbcCatalogSuite extends CatalogSuite {
    /** The options that say which database to use. */
    abstract Map<String, String> database();

    abstract Connection connect() throws SQLException;

    @Override
    boolean decidesCommits() {
        return true;
    }

    @Override
    Map<String, String> storage() {
        Map<String, String> settings = new HashMap<>(Map.of(
                "spark.sql.catalog.lake.type",
                "jdbc",
                "spark.sql.catalog.folders",
                "dev.varve.spark.VarveCatalog",
                "spark.sql.catalog.folders.warehouse",
                outside("folders").toString()));
        database().forEach((option, value) -> settings.put("spark.sql.catalog.lake." + option, value));
        return settings;
    }

    /** Runs an action during which no version file can be created, as if each writer died after the database's commit. */
    static void withoutCopies(Runnable action) {
        WatchedFiles.with(
                (call, path, done) -> {
                    if (call.equals("create") && path.matches(".*/metadata/\\d+\\.json.*")) {
                        throw new IOException("No copy today");
                    }
                },
                action);
    }

    @Test
    void aCommitThatWasNotCopiedIsSeenAndHealedByTheNextUser() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        Path folder = location("t");

        withoutCopies(() -> {
            sql("INSERT INTO t VALUES (2)");
            assertThat(rows(otherSession().table("t"))).containsExactly("1", "2");
            assertThat(about("SELECT id FROM t.changes")).containsExactly("1", "2");
            assertRefused(() -> sql("INSERT INTO t VALUES (3)"), "VARVE_STORAGE_FAILED", "No copy today");
            assertRefused(() -> call("unregister_table('t')"), "VARVE_STORAGE_FAILED", "No copy today");
        });
        assertThat(rowsAt(folder)).containsExactly("1");

        assertThat(rows("TABLE t")).containsExactly("1", "2");
        assertThat(rowsAt(folder)).containsExactly("1", "2");
        assertThat(rows(call("verify('t', true)"))).isEmpty();
    }

    @Test
    void everyOtherWriterIsKeptOutUntilTheTableIsHandedBack() throws IOException {
        sql("CREATE TABLE folders.db.t AS SELECT 1 AS id");
        Path folder = outside("folders/db/t");
        call("register_table('t', '" + folder + "')");

        assertThat(store("t").latest().writerFeatures()).containsExactly("catalog-commits");
        assertRefused(() -> appendAt(folder, 2), "VARVE_CATALOG_COMMITS", "unregister_table");
        for (String statement : List.of(
                "DELETE FROM folders.db.t",
                "ALTER TABLE folders.db.t ADD COLUMN c INT",
                "REPLACE TABLE folders.db.t (id INT)",
                "ALTER TABLE folders.db.t RENAME TO db.u",
                "DROP TABLE folders.db.t")) {
            assertRefused(() -> sql(statement), "VARVE_CATALOG_COMMITS");
        }
        // Gives expiry a version to remove.
        sql("INSERT INTO t VALUES (3)");
        Path orphan = Files.createFile(folder.resolve("data/" + UUID.randomUUID() + ".parquet"));
        Files.setLastModifiedTime(orphan, FileTime.fromMillis(0));
        Map.of("remove_orphan_files", "2020-01-01", "expire_snapshots", "2999-01-01")
                .forEach((procedure, time) -> assertRefused(
                        () -> Procedures.call(spark, procedure, Map.of("table", "folders.db.t", "older_than", time)),
                        "VARVE_CATALOG_COMMITS"));
        assertThat(orphan).exists();
        assertRefused(
                () -> call("register_table('" + namespace + ".u', '" + folder + "')"),
                "VARVE_LOCATION_IN_USE",
                "second name");
        call("unregister_table('t')");
        appendAt(folder, 4);

        assertThat(rows("TABLE folders.db.t")).containsExactly("1", "3", "4");
    }

    @Test
    void aWriterThatBeganBeforeTheHandOverCannotCommitAfterIt() {
        appendAt(outside("t"), 1);
        TableStore byPath = Sessions.store(spark, outside("t").toString(), Map.of());
        TableVersion before = byPath.latest();
        call("register_table('t', '" + outside("t") + "')");
        TableStore byName = store("t");
        TableVersion held = byName.latest();

        assertRefused(
                () -> Committer.commit(byPath, before, new HandOver(), CommitContext.main()), "VARVE_CATALOG_COMMITS");
        call("unregister_table('t')");
        assertRefused(
                () -> Committer.commit(byName, held, new HandOver(), CommitContext.main()), "VARVE_CATALOG_MISMATCH");

        assertThat(byPath.latest().version()).isEqualTo(2);
    }

    @Test
    void aCatalogThatHasLostATableToAnotherStopsWritingToIt() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        Path folder = location("t");
        Map.of(
                        "",
                        "dev.varve.spark.VarveCatalog",
                        ".type",
                        "jdbc",
                        ".uri",
                        "jdbc:derby:memory:second;create=true",
                        ".warehouse",
                        outside("second").toString())
                .forEach((option, value) -> spark.conf().set("spark.sql.catalog.second" + option, value));
        String second = "second." + namespace + ".t";
        Map<String, Object> arguments = new HashMap<>(Map.of("table", second, "location", folder.toString()));
        assertRefused(() -> Procedures.call(spark, "register_table", arguments), "VARVE_CATALOG_COMMITS", "force");

        arguments.put("force", true);
        Procedures.call(spark, "register_table", arguments);
        sql("INSERT INTO " + second + " VALUES (2)");

        assertRefused(() -> sql("INSERT INTO t VALUES (3)"), "VARVE_CATALOG_MISMATCH", "does not know");
        assertRefused(() -> sql("DROP TABLE t"), "VARVE_CATALOG_MISMATCH");
        call("unregister_table('t')");
        sql("INSERT INTO " + second + " VALUES (4)");
        assertThat(rowsAt(folder)).containsExactly("1", "2", "4");
    }

    @Test
    void aFolderThatWasPutBackFromABackupIsNotWrittenOver() throws IOException {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        Path folder = location("t");
        FileUtils.copyDirectory(folder.toFile(), outside("backup").toFile());
        run("INSERT INTO t VALUES (2)", "INSERT INTO t VALUES (3)");
        assertRefused(
                () -> call("register_table('" + namespace + ".u', '" + outside("backup") + "', true)"),
                "VARVE_LOCATION_IN_USE",
                "a copy of");
        FileUtils.deleteDirectory(folder.toFile());
        FileUtils.copyDirectory(outside("backup").toFile(), folder.toFile());

        assertRefused(() -> rows("TABLE t"), "VARVE_CATALOG_MISMATCH", "ends at version 0");
        call("unregister_table('t')");
        call("register_table('t', '" + folder + "', true)");

        sql("INSERT INTO t VALUES (4)");
        assertThat(rows("TABLE t")).containsExactly("1", "4");
    }

    @Test
    void racingWritersEachGetAVersionAndTheDatabaseKeepsOnlyTheNewest() throws SQLException {
        sql("CREATE TABLE t (id INT)");
        TableStore store = store("t");
        TableVersion base = store.latest();

        List<Long> versions = IntStream.range(0, 4)
                .mapToObj(writer -> CompletableFuture.supplyAsync(
                        () -> IntStream.range(0, 10)
                                .mapToObj(i -> Committer.commit(store, base, new HandOver(), CommitContext.main())
                                        .version()
                                        .version())
                                .toList(),
                        work -> new Thread(work).start()))
                .toList()
                .stream()
                .flatMap(writer -> writer.join().stream())
                .sorted()
                .toList();

        assertThat(versions).isEqualTo(LongStream.rangeClosed(1, 40).boxed().toList());
        try (Connection connection = connect();
                PreparedStatement query =
                        connection.prepareStatement("SELECT version FROM varve_commits WHERE table_uuid = ?")) {
            query.setString(1, base.uuid());
            ResultSet kept = query.executeQuery();
            assertThat(kept.next()).isTrue();
            assertThat(kept.getLong(1)).isEqualTo(40);
            assertThat(kept.next()).isFalse();
        }
    }

    @Test
    void anyTextIsAName() {
        List<String> names = List.of("a", "a ", "a.b", "x'); DROP TABLE varve_tables; --", "é/%_\\\"");
        names.forEach(name -> sql("CREATE TABLE `" + name + "` (id INT)"));
        run(
                "CREATE TABLE lake." + namespace + ".`in'ner`.t (id INT)",
                "ALTER TABLE a RENAME TO " + namespace + ".`in'ner`.a");

        assertThat(tables()).isEqualTo(names.subList(1, names.size()));
        assertThat(rows(sql("SHOW TABLES IN " + namespace + ".`IN'NER`").select("tableName")))
                .containsExactly("a", "t");
        assertRefused(() -> sql("CREATE TABLE " + "x".repeat(500) + " (id INT)"), "VARVE_INVALID_NAME", "500");
    }
}
