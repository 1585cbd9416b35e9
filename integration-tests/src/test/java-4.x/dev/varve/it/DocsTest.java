package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.config.OptionNames;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.procedures.Parameter;
import dev.varve.internal.spark.procedures.Routine;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual to the code. */
class DocsTest extends LakeTest {
    private static final Path ROOT = Path.of("..");

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(
                            Stream.of(ROOT.resolve("README.md")),
                            docs.filter(page -> page.toString().endsWith(".md")).sorted())
                    .toList();
        }
    }

    static Stream<Path> pagesWithSql() throws IOException {
        return pages().stream().filter(page -> text(page).contains("```sql"));
    }

    @Override
    Map<String, String> storage() {
        return Map.of(
                WAREHOUSE_KEY,
                folder("lake").toString(),
                "spark.sql.catalog.ice.warehouse",
                folder("ice").toString());
    }

    /** Each page starts with empty catalogs, and with a folder of its own in place of {@code /data}. */
    @ParameterizedTest
    @MethodSource("pagesWithSql")
    void theSqlOfAPageRuns(Path page) {
        Assumptions.assumeFalse(
                SparkVersions.isAtLeast("4.2") && text(page).contains("ice.db."),
                "Iceberg has no connector for Spark 4.2 or later");
        if (page.endsWith("importing.md")) {
            sql(
                    "CREATE TABLE ice.db.events USING iceberg AS SELECT id, timestamp_seconds(id) AS ts, id % 3 AS device, id / 2 AS value FROM range(10)");
            spark.table("ice.db.events")
                    .write()
                    .parquet(folder("data/old-events").toString());
        }
        sql("USE spark_catalog");
        List<String> statements = find("(?s)```sql\\n(.*?)```", text(page))
                .flatMap(block -> Stream.of(block.split("(?m);[ ]*(--.*)?$")))
                .filter(statement -> !statement.replaceAll("--.*", "").isBlank())
                .filter(statement -> !(spark.version().startsWith("4.0") && statement.contains(" CONSTRAINT ")))
                .toList();
        assertThat(statements)
                .isNotEmpty()
                .allSatisfy(statement -> org.assertj.core.api.Assertions.assertThatCode(
                                () -> sql(statement.replace("'/data/", "'" + folder("data") + "/"))
                                        .collectAsList())
                        .doesNotThrowAnyException());
    }

    @Test
    void everyOptionPropertySettingAndProcedureIsDocumented() throws IOException {
        String names = Stream.of("TableProperties", "OptimizationSwitches", "RollupRecipe")
                .flatMap(type -> sources().filter(file -> file.endsWith(type + ".java")))
                .map(DocsTest::text)
                .collect(Collectors.joining());

        List<String> wanted = Stream.of(
                        find("(?:static final String \\w+ = |[A-Z]\\()\"([a-z][\\w.-]+)\"", names),
                        OptionNames.all().stream(),
                        Routine.all().stream()
                                .flatMap(routine -> Stream.concat(
                                        Stream.of(routine.name()),
                                        routine.parameters().stream().map(Parameter::name))))
                .flatMap(each -> each)
                .toList();
        assertThat(wanted)
                .contains(
                        "insertsOnly",
                        "txnAppId",
                        "single-writer",
                        "spark.varve.order.enabled",
                        "materialize.query",
                        "retain_last");

        String manual = pages().stream().map(DocsTest::text).collect(Collectors.joining());
        assertThat(wanted.stream().filter(name -> !manual.contains("`" + name))).isEmpty();
    }

    @Test
    void theErrorPageListsExactlyTheCodesInUse() {
        List<String> used = sources()
                .flatMap(file -> find("\"(VARVE_[A-Z_]+)\"", text(file)))
                .distinct()
                .toList();
        assertThat(find("`(VARVE_[A-Z_]+)`", text(ROOT.resolve("docs/errors.md")))
                        .distinct())
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(used);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadToFiles(Path page) {
        assertThat(find("]\\(([\\w./-]+)[#)]", text(page)).map(page::resolveSibling))
                .allMatch(Files::exists);
    }

    private static Stream<String> find(String pattern, String text) {
        return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1));
    }

    private static Stream<Path> sources() {
        return FileUtils.listFiles(ROOT.resolve("connector/src/main").toFile(), new String[] {"java"}, true).stream()
                .map(File::toPath);
    }

    private static String text(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
