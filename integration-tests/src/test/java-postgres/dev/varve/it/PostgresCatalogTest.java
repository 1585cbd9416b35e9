package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Appender;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresCatalogTest extends JdbcCatalogSuite {
    private final Postgres postgres = Postgres.server();

    @Override
    Map<String, String> database() {
        Map<String, String> options = new HashMap<>(postgres.options());
        options.putAll(CommitSockets.OPTIONS);
        return options;
    }

    @Override
    Connection connect() throws SQLException {
        return postgres.connect();
    }

    @ParameterizedTest
    @CsvSource({"true, false", "true, true", "false, false", "false, true"})
    void aCommitWhoseAnswerIsLostCountsOnce(boolean delivered, boolean rivalCommitsMeanwhile) {
        sql("CREATE TABLE t (id INT)");
        SparkSession rival = otherSession();
        CommitSockets.NEXT.set(new CommitSockets.Break(delivered, () -> {
            if (rivalCommitsMeanwhile) {
                CompletableFuture.runAsync(() -> rival.sql("INSERT INTO t VALUES (2)"))
                        .join();
            }
        }));

        sql("INSERT INTO t VALUES (1)");

        assertThat(CommitSockets.NEXT).hasValue(null);
        assertThat(rowsAt(location("t"))).isEqualTo(rivalCommitsMeanwhile ? List.of("1", "2") : List.of("1"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCreationWhoseAnswerIsLostStillNamesItsTable(boolean delivered) {
        CommitSockets.NEXT.set(new CommitSockets.Break(delivered, () -> {}));

        run("CREATE TABLE t AS SELECT 1 AS id", "INSERT INTO t VALUES (2)");

        assertThat(CommitSockets.NEXT).hasValue(null);
        assertThat(rows("TABLE t")).containsExactly("1", "2");
    }

    @Test
    void aDatabaseThatIsDownGivesAClearErrorAndLosesNothing() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        Path folder = location("t");
        CommitSockets.NEXT.set(new CommitSockets.Break(true, postgres::crash));
        try {
            assertRefused(() -> sql("INSERT INTO t VALUES (2)"), "VARVE_COMMIT_UNKNOWN", postgres.uri());
            assertRefused(
                    () -> sql("INSERT INTO t VALUES (3)"), "VARVE_CATALOG_UNAVAILABLE", postgres.uri(), "refused");
            assertThat(rowsAt(folder)).containsExactly("1");
        } finally {
            postgres.start();
        }

        sql("INSERT INTO t VALUES (4)");
        assertThat(rows("TABLE t")).containsExactly("1", "2", "4");
        assertThat(rows(call("verify('t', true)"))).isEmpty();
    }

    @Test
    void thePasswordIsInNoPlanLogErrorOrFile() throws IOException {
        StringWriter seen = new StringWriter();
        Appender appender =
                WriterAppender.newBuilder().setName("seen").setTarget(seen).build();
        appender.start();
        Logger root = (Logger) LogManager.getRootLogger();
        Level usual = root.getLevel();
        Configurator.setLevel("dev.varve", Level.TRACE);
        root.addAppender(appender);
        try {
            run("CREATE TABLE t AS SELECT 1 AS id", "UPDATE t SET id = 2");
            for (String statement : List.of(
                    "EXPLAIN EXTENDED TABLE t",
                    "EXPLAIN EXTENDED UPDATE t SET id = 3",
                    "EXPLAIN EXTENDED CREATE TABLE u AS TABLE t",
                    "DESCRIBE EXTENDED t",
                    "SHOW CREATE TABLE t",
                    "DESCRIBE NAMESPACE EXTENDED " + namespace)) {
                seen.write(rows(statement).toString());
            }
            // The server quotes the user's name in its refusal.
            SparkSession stranger = spark.newSession();
            storage().forEach(stranger.conf()::set);
            stranger.conf().set("spark.sql.catalog.lake.user", Postgres.PASSWORD);
            seen.write(ExceptionUtils.getStackTrace(
                    org.assertj.core.api.Assertions.catchThrowable(() -> stranger.table(full("t")))));
        } finally {
            root.removeAppender(appender);
            Configurator.setLevel("dev.varve", usual);
        }
        for (File file : FileUtils.listFiles(location("t").toFile(), null, true)) {
            seen.write(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1));
        }

        assertThat(seen.toString())
                .contains("BatchScan", "VARVE_CATALOG_UNAVAILABLE", "password authentication failed", "PAR1")
                .doesNotContain(Postgres.PASSWORD);
    }
}
