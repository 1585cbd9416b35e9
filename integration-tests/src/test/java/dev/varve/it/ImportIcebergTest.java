package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptionKeyMetadata;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("iceberg-connector")
class ImportIcebergTest extends ImportTest {
    private final String ice = "ice." + namespace + ".source";
    private final Path location = Sparks.ICEBERG_WAREHOUSE.resolve(namespace).resolve("source");

    private String importIceberg(String arguments) {
        return counts(call("import_iceberg(table => 't', source_table => '" + ice + "'" + arguments + ")"));
    }

    private Table iceberg() {
        return new HadoopTables(spark.sessionState().newHadoopConf()).load(location.toString());
    }

    private void assertSameRows() {
        assertThat(json(spark.table("t"))).isNotEmpty().isEqualTo(json(spark.table(ice)));
    }

    @Test
    void filesWithoutDeletesStayInPlaceAndColumnsFollowTheirIds() {
        sql(
                "CREATE TABLE " + ice
                        + " (id INT NOT NULL, a STRING, b STRING, gone INT, s STRUCT<x: INT, y: STRING>, m MAP<STRING, ARRAY<DECIMAL(5,2)>>, ts TIMESTAMP, local TIMESTAMP_NTZ, raw BINARY, day DATE) USING iceberg PARTITIONED BY (day, truncate(1, a)) TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')");
        sql(
                "INSERT INTO " + ice
                        + " SELECT int(id), 'a' || id, 'b' || id, 1, named_struct('x', int(id), 'y', 'y'), map('k', array(1.25, NULL)), timestamp_seconds(id), TIMESTAMP_NTZ'1000-01-01 10:00:00', binary('r'), date_from_unix_date(int(id % 2)) FROM range(0, 6, 1, 1)");
        sql("DELETE FROM " + ice + " WHERE id = 3");
        iceberg()
                .updateSchema()
                .renameColumn("a", "c")
                .renameColumn("b", "a")
                .renameColumn("s.x", "z")
                .deleteColumn("gone")
                .updateColumn("id", Types.LongType.get())
                .commit();
        iceberg().updateSchema().addColumn("gone", Types.IntegerType.get()).commit();
        iceberg().replaceSortOrder().asc("id").desc("ts").commit();

        Row result = call("import_iceberg('t', '" + ice + "')").collectAsList().get(0);

        assertThat(result.mkString(",")).startsWith("1,1,0,5,0,").contains("expire_snapshots or DROP TABLE on " + ice);
        assertThat(spark.table("t").schema().toDDL())
                .isEqualTo(spark.table(ice).schema().toDDL());
        assertSameRows();
        assertThat(about("SELECT partition, sort_order[0] FROM t.fragments"))
                .containsExactly("day=1970-01-01,id", "day=1970-01-02,id");
        assertRefused(
                () -> addFiles(location.resolve("data")),
                "VARVE_SOURCE_IS_A_TABLE",
                "CALL lake.system.import_iceberg(table => 'lake." + namespace + ".t', source_table => 'file:" + location
                        + "')");
    }

    @Test
    void equalityDeletesOtherFormatsAndDefaultsGoThroughIcebergsReader() throws Exception {
        sql("CREATE TABLE " + ice + " (id BIGINT) USING iceberg TBLPROPERTIES ('format-version' = '3')");
        sql("INSERT INTO " + ice + " SELECT id FROM range(0, 3, 1, 1)");
        Table table = iceberg();
        EqualityDeleteWriter<org.apache.iceberg.data.Record> deletes = FormatModelRegistry.equalityDeleteWriteBuilder(
                        FileFormat.PARQUET,
                        org.apache.iceberg.data.Record.class,
                        EncryptedFiles.encryptedOutput(
                                table.io().newOutputFile(location + "/data/deletes.parquet"),
                                EncryptionKeyMetadata.EMPTY))
                .schema(table.schema())
                .spec(table.spec())
                .equalityFieldIds(1)
                .build();
        try (deletes) {
            deletes.write(GenericRecord.create(table.schema()).copy("id", 1L));
        }
        table.newRowDelta().addDeletes(deletes.toDeleteFile()).commit();
        spark.range(3, 4, 1, 1).writeTo(ice).option("write-format", "avro").append();
        sql("INSERT INTO " + ice + " VALUES (4)");
        iceberg()
                .updateSchema()
                .addColumn("n", Types.IntegerType.get(), Expressions.lit(7))
                .commit();
        sql("INSERT INTO " + ice + " VALUES (5, 8)");

        assertThat(counts(call("import_iceberg('t', '" + location + "')"))).isEqualTo("1,3,0,5");

        assertThat(rows("SELECT * FROM t")).containsExactly("0,7", "2,7", "3,7", "4,7", "5,8");
    }

    @Test
    void aFileWithoutIdsIsReadByTheNameMappingAndGetsItsPartitionValue() throws IOException {
        save("SELECT 1L AS id, named_struct('x', 2) AS s");
        sql("CREATE TABLE " + ice + " (id BIGINT, s STRUCT<x: INT>, site STRING) USING iceberg PARTITIONED BY (site)");
        Table table = iceberg();
        table.updateProperties()
                .set("schema.name-mapping.default", NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        Path file = Path.of(URI.create(spark.read().parquet(source.toString()).inputFiles()[0]));
        table.newAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath(file.toString())
                        .withFileSizeInBytes(Files.size(file))
                        .withRecordCount(1)
                        .withPartitionPath("site=north")
                        .build())
                .commit();
        table.updateSchema().renameColumn("id", "key").renameColumn("s.x", "z").commit();

        assertThat(importIceberg("")).isEqualTo("1,0,0,1");

        assertThat(rows("SELECT key, s.z, site FROM t")).containsExactly("1,2,north");
    }

    @Test
    void aLaterImportAddsWhatWasAppendedAndRefusesAnyOtherChange() {
        sql("CREATE TABLE " + ice + " USING iceberg AS SELECT id FROM range(0, 2, 1, 1)");
        assertThat(importIceberg(", copy => true")).isEqualTo("0,1,0,2");
        assertThat(importIceberg("")).isEqualTo("0,0,1,0");

        sql("INSERT INTO " + ice + " VALUES (2)");
        assertThat(importIceberg("")).isEqualTo("1,0,1,1");
        assertSameRows();

        sql("DELETE FROM " + ice + " WHERE id = 0");
        assertRefused(() -> importIceberg(""), "VARVE_SOURCE_CHANGED", "force => true");
        sql("DELETE FROM t");
        assertThat(importIceberg(", force => true")).isEqualTo("2,0,0,2");
        assertSameRows();
    }

    @Test
    void aSourceThatWasRolledBackBehindTheLastImportIsRefused() {
        sql("CREATE TABLE " + ice + " USING iceberg AS SELECT 1 AS id");
        long first = iceberg().currentSnapshot().snapshotId();
        importIceberg("");
        sql("INSERT INTO " + ice + " VALUES (2)");
        importIceberg("");

        iceberg().manageSnapshots().rollbackTo(first).commit();
        assertRefused(() -> importIceberg(""), "VARVE_SOURCE_CHANGED", "rolled back");
        sql("INSERT INTO " + ice + " VALUES (2), (3)");
        assertRefused(() -> importIceberg(""), "VARVE_SOURCE_CHANGED", "rolled back");
        assertThat(rows("SELECT * FROM t")).containsExactly("1", "2");

        sql("DELETE FROM t");
        importIceberg(", force => true");
        sql("INSERT INTO " + ice + " VALUES (4)");
        importIceberg("");
        assertSameRows();
    }

    @Test
    void aSourceThatIsNoIcebergTableOrDoesNotFitIsRefused() {
        run("CREATE TABLE " + ice + " USING iceberg AS SELECT 1L AS id", "CREATE TABLE t (id INT)");
        iceberg().manageSnapshots().createBranch("draft").commit();

        Map.of(
                        ice + "_absent",
                        "cannot be loaded",
                        "t",
                        "not an Iceberg table",
                        ice + ".files",
                        "part of a table",
                        ice + ".branch_draft",
                        "part of a table",
                        source.toString(),
                        "cannot be loaded")
                .forEach((name, cause) -> assertRefused(
                        () -> call("import_iceberg('t', '" + name + "')"), "VARVE_NO_SUCH_SOURCE", cause));
        assertRefused(() -> importIceberg(""), "VARVE_IMPORT_MISMATCH", "`id` is BIGINT there, and INT in the table");
        assertThat(version()).isZero();
    }
}
