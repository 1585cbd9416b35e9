package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.table.TableState;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;

/** What the tests of exports share: {@code t} goes to a folder, which Iceberg's own connector reads. */
@Tag("iceberg-connector")
abstract class ExportingTest extends LakeTest {
    static final String NOW = ", older_than => TIMESTAMP '2999-01-01'";

    static final String LIVE = "'export-refresh' = 'on-commit'";

    final Path location = Sparks.ICEBERG_WAREHOUSE.resolve("folders").resolve(namespace + " 100%+x");

    /** Exports to the folder, and returns how many files were referenced, written and kept. */
    String export(String arguments) {
        return counts(call("export_iceberg(table => 't', location => '" + location + "'" + arguments + ")"));
    }

    static String counts(Dataset<Row> result) {
        return inOrder(result.select("referenced_files", "written_files", "kept_files"))
                .get(0);
    }

    org.apache.iceberg.Table iceberg() {
        return new HadoopTables(spark.sessionState().newHadoopConf()).load(location.toString());
    }

    Dataset<Row> exported() {
        return spark.read().format("iceberg").load(exportedPath());
    }

    String exportedPath() {
        // Iceberg loads a path through this catalog, which is otherwise a Hive metastore.
        useCatalog("default_iceberg", "type", "hadoop");
        return location.toString();
    }

    void useCatalog(String name, String key, String value) {
        spark.conf().set("spark.sql.catalog." + name, "org.apache.iceberg.spark.SparkCatalog");
        spark.conf().set("spark.sql.catalog." + name + "." + key, value);
        spark.conf().set("spark.sql.catalog." + name + ".cache-enabled", "false");
        spark.conf()
                .set(
                        "spark.sql.catalog." + name + ".warehouse",
                        Sparks.ICEBERG_WAREHOUSE.resolve(name).toString());
    }

    void assertExported() {
        assertThat(exported().columns()).isEqualTo(spark.table("t").columns());
        assertThat(rows(exported())).isEqualTo(rows("SELECT * FROM t"));
    }

    List<String> recordsOfExport() {
        return records(spark, location.toString());
    }

    /** An export's rows as Iceberg's library reads them, which takes no Spark job. Only for plain column types. */
    static List<String> records(SparkSession spark, String folder) {
        org.apache.iceberg.Table table = new HadoopTables(spark.sessionState().newHadoopConf()).load(folder);
        try (CloseableIterable<org.apache.iceberg.data.Record> records =
                IcebergGenerics.read(table).build()) {
            return StreamSupport.stream(records.spliterator(), false)
                    .map(row -> IntStream.range(0, table.schema().columns().size())
                            .mapToObj(i -> String.valueOf(row.get(i)))
                            .collect(Collectors.joining(",")))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The total size of the files that an action creates in the export's folder, and leaves there. */
    long bytesAddedBy(Runnable action) {
        Set<File> before = new HashSet<>(FileUtils.listFiles(location.toFile(), null, true));
        action.run();
        return FileUtils.listFiles(location.toFile(), null, true).stream()
                .filter(file -> !before.contains(file))
                .mapToLong(File::length)
                .sum();
    }

    TableState state() {
        return TableState.latest("t", Sessions.store(spark, folder("t").toString(), Map.of()));
    }

    List<Long> pinned() {
        return state().version().exports().values().stream()
                .map(Snapshot::id)
                .sorted()
                .toList();
    }

    /** The visible files in a folder of the export. */
    List<String> listed(String folder) {
        return Stream.ofNullable(location.resolve(folder).toFile().list())
                .flatMap(Arrays::stream)
                .filter(name -> !name.startsWith("."))
                .toList();
    }
}
