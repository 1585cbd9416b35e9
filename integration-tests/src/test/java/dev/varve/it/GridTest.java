package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.config.OptionNames;
import dev.varve.internal.types.Micros;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * Runs the {@link Grid}. By default each option meets each statement under one naming, and the first two options meet it
 * under all. {@code -Dvarve.grid=all} runs every combination, with and without the extension.
 */
class GridTest extends LakeTest {
    private static final boolean EVERYTHING = "all".equals(System.getProperty("varve.grid"));
    static final int OPTIONS_UNDER_EVERY_NAMING = 2;
    private static final AtomicInteger CELLS = new AtomicInteger();

    /** One combination, on a copy of the table. */
    private record Cell(
            SparkSession session, Grid.Naming naming, Grid.Option option, String table, String name, Path folder) {
        String registered() {
            return "spark_catalog.default." + table;
        }
    }

    /** The session that sends the statements. */
    SparkSession client(boolean extension) {
        useExtension(extension);
        return spark;
    }

    /** The combinations to run, as indexes into the namings that can take the statement. */
    IntStream namingsFor(int option, int statement, int namings) {
        return EVERYTHING || option < OPTIONS_UNDER_EVERY_NAMING
                ? IntStream.range(0, namings)
                : IntStream.of((option + statement) % namings);
    }

    @TestFactory
    Stream<DynamicTest> eachStatementDoesWhatItsOptionsSayOrIsRefused() {
        List<Grid.Option> options = Grid.options(createTable());
        List<SparkSession> sessions = List.of(client(true), client(false));
        List<DynamicTest> tests = new ArrayList<>();
        for (int option = 0; option < options.size(); option++) {
            for (Grid.Statement statement : Grid.Statement.values()) {
                List<Grid.Naming> namings = Arrays.stream(Grid.Naming.values())
                        .filter(naming -> naming.takes(statement))
                        .toList();
                for (int naming : namings.isEmpty()
                        ? new int[0]
                        : namingsFor(option, statement.ordinal(), namings.size())
                                .toArray()) {
                    for (int session :
                            EVERYTHING ? List.of(0, 1) : List.of((option + naming + statement.ordinal() / 2) % 2)) {
                        Grid.Option given = options.get(option);
                        tests.add(DynamicTest.dynamicTest(
                                statement + " by " + namings.get(naming) + " with " + given.values()
                                        + (session == 0 ? "" : ", no extension"),
                                () -> check(statement, copy(sessions.get(session), namings.get(naming), given))));
                    }
                }
            }
        }
        return tests.stream();
    }

    @Test
    void theGridHasEveryOption() {
        assertThat(Grid.options(Instant.EPOCH).stream().flatMap(option -> option.values().keySet().stream()))
                .containsAll(OptionNames.all());
    }

    private Instant createTable() {
        sql(
                "CREATE TABLE t (id INT, ts TIMESTAMP, arrived TIMESTAMP, n INT) PARTITIONED BY (days(ts)) TBLPROPERTIES ('insert-time-column' = 'arrived')");
        rowsAt("(1, '2026-03-01 06:00'), (2, '2026-03-01 18:00')").write().insertInto("t");
        Instant versionOne = Micros.instant(store("t").latest().committedAt())
                .truncatedTo(ChronoUnit.MILLIS)
                .plusMillis(1);
        rowsAt("(3, '2026-03-02 06:00'), (4, '2026-03-02 18:00')")
                .write()
                .option("txnAppId", "job")
                .option("txnVersion", 1)
                .insertInto("t");
        call("create_branch('t', 'b')");
        rowsAt("(5, '2026-03-01 20:00')").write().insertInto(namespace + ".t.branch_b");
        call("create_tag('t', 'g', 1)");
        sql("CREATE TABLE new_row AS " + Grid.NEW_ROW);
        return versionOne;
    }

    private Dataset<Row> rowsAt(String values) {
        return sql("SELECT id, timestamp(ts), timestamp(ts) + INTERVAL 10 DAYS, 0 FROM VALUES " + values
                        + " AS v(id, ts)")
                .coalesce(1);
    }

    private Cell copy(SparkSession session, Grid.Naming naming, Grid.Option option) throws IOException {
        String table = "cell" + CELLS.incrementAndGet();
        FileUtils.copyDirectory(folder("t").toFile(), folder(table).toFile());
        return new Cell(session, naming, option, table, "lake." + namespace + "." + table, folder(table));
    }

    private void check(Grid.Statement statement, Cell cell) throws Exception {
        long before = store(cell.table()).latest().version();
        char outcome = cell.option().outcome(statement);
        List<String> answer;
        try {
            answer = run(statement, cell);
        } catch (Exception refusal) {
            if (outcome == 'H' || outcome == 'I' || !namesItsCause(refusal)) {
                throw refusal;
            }
            assertThat(store(cell.table()).latest().version())
                    .as("the version after a refusal")
                    .isEqualTo(before);
            return;
        }
        assertThat(outcome).as("it should have been refused").isNotEqualTo('R');
        if (statement.family.compareTo(Grid.Family.APPEND) < 0) {
            assertThat(answer).isEqualTo(Grid.answer(statement, cell.option()));
        } else {
            SparkSession.setActiveSession(spark);
            assertThat(rows("SELECT 'main', id, n FROM " + cell.name() + " UNION ALL SELECT 'b', id, n FROM "
                            + cell.name() + ".branch_b"))
                    .isEqualTo(Grid.rowsAfter(statement, cell.option()));
        }
    }

    /** A refusal is Varve's own, or Spark's of a statement that the table, or its change feed, does not offer. */
    private static boolean namesItsCause(Exception refusal) {
        return Stream.<Throwable>iterate(refusal, Objects::nonNull, Throwable::getCause)
                .anyMatch(
                        cause -> String.valueOf(cause.getMessage())
                                .matches(
                                        "(?s).*(\\[VARVE_[A-Z_]+]|\\[UNSUPPORTED_FEATURE|does not support|is not supported|not allowed|Should not write to a table with time travel|_change_type).*"));
    }

    private List<String> run(Grid.Statement statement, Cell cell) throws Exception {
        SparkSession session = cell.session();
        if (session.getClass().isInstance(spark)) {
            SparkSession.setActiveSession(session);
        }
        if (cell.naming() == Grid.Naming.STORED_OPTIONS) {
            session.sql("CREATE TABLE " + cell.registered() + " USING varve OPTIONS ("
                    + cell.option().sql() + ") LOCATION '" + cell.folder() + "'");
        }
        if (statement.sql != null) {
            return rows(session.sql(statement.sql.formatted(sqlName(cell))));
        }
        Map<String, String> options = cell.naming() == Grid.Naming.STORED_OPTIONS
                ? Map.of()
                : cell.option().values();
        boolean byPath = cell.naming() == Grid.Naming.PATH || cell.naming() == Grid.Naming.CATALOG_NAME_AS_PATH;
        String name = switch (cell.naming()) {
            case PATH -> cell.folder().toString();
            case STORED_OPTIONS -> cell.registered();
            default -> cell.name();
        };
        DataFrameReader reader = session.read().options(options);
        DataFrameWriter<Row> writer = session.sql(Grid.NEW_ROW)
                .write()
                .options(options)
                .mode(statement == Grid.Statement.SAVE_APPEND ? "append" : "overwrite");
        String checkpoint = cell.folder() + "-checkpoint";
        switch (statement) {
            case LOAD -> {
                return rows((byPath ? reader.format("varve").load(name) : reader.table(name)).select("id"));
            }
            case LOAD_CHANGES -> {
                return rows((byPath
                                ? reader.format("varve")
                                        .option("readChangeFeed", true)
                                        .load(name)
                                : reader.table(name + ".changes"))
                        .select("id"));
            }
            case READ_STREAM -> {
                DataStreamReader source = session.readStream().options(options);
                (byPath ? source.format("varve").load(name) : source.table(name))
                        .select("id")
                        .writeStream()
                        .format("memory")
                        .queryName(cell.table() + "_rows")
                        .trigger(Trigger.AvailableNow())
                        .start()
                        .awaitTermination();
                return rows(session.table(cell.table() + "_rows"));
            }
            case WRITE_STREAM -> {
                DataStreamWriter<Row> sink = session.readStream()
                        .table("lake." + namespace + ".new_row")
                        .writeStream()
                        .format("varve")
                        .options(options)
                        .option("checkpointLocation", checkpoint)
                        .trigger(Trigger.AvailableNow());
                (byPath ? sink.start(name) : sink.toTable(name)).awaitTermination();
            }
            default -> {
                if (byPath) {
                    writer.format("varve").save(name);
                } else {
                    writer.format("varve").insertInto(name);
                }
            }
        }
        return List.of();
    }

    private static String sqlName(Cell cell) {
        if (cell.naming() == Grid.Naming.WITH_CLAUSE) {
            return cell.name() + " WITH (" + cell.option().sql() + ")";
        } else if (cell.naming() == Grid.Naming.STORED_OPTIONS) {
            return cell.registered();
        }
        DataFrameReader reader = cell.session().read().options(cell.option().values());
        (cell.naming() == Grid.Naming.VIEW_OF_PATH
                        ? reader.format("varve").load(cell.folder().toString())
                        : reader.table(cell.name()))
                .createOrReplaceTempView("v");
        return "v";
    }
}
