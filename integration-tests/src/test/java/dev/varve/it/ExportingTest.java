package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.table.TableState;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;

/** What the tests of exports share: {@code t} goes to a folder, which Iceberg's own connector reads. */
@Tag("iceberg-connector")
abstract class ExportingTest extends LakeTest {
    static final String NOW = ", older_than => TIMESTAMP '2999-01-01'";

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
        // Iceberg loads a path through this catalog, which is otherwise a Hive metastore.
        useCatalog("default_iceberg", "type", "hadoop");
        return spark.read().format("iceberg").load(location.toString());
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
