package dev.varve.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.roaringbitmap.RoaringBitmap;

/** Imported fragments behave like any other, whatever their files are like. */
class ImportedFilesTest extends ImportTest {
    private static final String MIXED =
            "required int32 id; optional binary s (STRING); optional boolean b; optional float f; optional int32 small (INTEGER(32,false)); optional int64 big (INTEGER(64,false)); optional binary d (DECIMAL(5,2)); optional fixed_len_byte_array(2) fixed (DECIMAL(4,0));"
                    + " optional group st { optional int32 x; optional binary y (STRING); } optional group old (LIST) { repeated group item { required int32 p; optional int32 q; } } repeated int64 bare;";

    private Path mixed(WriterVersion version) throws IOException {
        return mixed(version, 300, 7);
    }

    private Path mixed(WriterVersion version, int rows, int pageRows) throws IOException {
        return SourceParquetFiles.write(source.resolve("f.parquet"), MIXED, version, rows, pageRows, (row, id) -> {
            row.append("id", id)
                    .append("f", id / 4f)
                    .append("small", Integer.MAX_VALUE - 150 + id)
                    .append("big", Long.MAX_VALUE - 150 + id)
                    .append("d", Binary.fromConstantByteArray(new byte[] {(byte) (id % 3 - 1)}));
            if (id % 5 != 0) {
                row.append("fixed", Binary.fromConstantByteArray(new byte[] {(byte) (id >> 8), (byte) id}))
                        .append("s", "text " + id)
                        .append("b", id % 3 == 0);
            }
            if (id % 4 != 0) {
                row.addGroup("st").append("x", id).append("y", "y" + id % 2);
            }
            if (id % 6 != 0) {
                org.apache.parquet.example.data.Group old = row.addGroup("old");
                IntStream.range(0, id % 4)
                        .forEach(i -> old.addGroup("item").append("p", id + i).append("q", i));
            }
            IntStream.range(0, id % 3).forEach(i -> row.append("bare", (long) id * i));
        });
    }

    /** The rows of {@link #mixed}. */
    private static final String MIXED_ROWS =
            "SELECT int(id) AS id, IF(id % 5 = 0, NULL, 'text ' || id) AS s, IF(id % 5 = 0, NULL, id % 3 = 0) AS b, float(id / 4) AS f, 2147483497 + id AS small,"
                    + " CAST(9223372036854775657BD + id AS DECIMAL(20,0)) AS big, CAST((id % 3 - 1) / 100 AS DECIMAL(5,2)) AS d, IF(id % 5 = 0, NULL, CAST(id AS DECIMAL(4,0))) AS fixed, IF(id % 4 = 0, NULL, named_struct('x', int(id), 'y', 'y' || id % 2)) AS st,"
                    + " IF(id % 6 = 0, NULL, transform(slice(array(0, 1, 2), 1, int(id % 4)), i -> named_struct('p', int(id + i), 'q', i))) AS old, slice(array(0L, id), 1, int(id % 3)) AS bare FROM range(300)";

    @ParameterizedTest
    @CsvSource({"PARQUET_1_0,false", "PARQUET_2_0,false", "PARQUET_2_0,true"})
    void splitsDeletionsAndOverlaysKeepEveryValueWithItsRow(WriterVersion version, boolean indexed) throws IOException {
        Path file = mixed(version);
        byte[] before = Files.readAllBytes(indexed ? file : SourceParquetFiles.withoutIndexes(file));
        assertThat(addFiles("create => true")).isEqualTo("1,0,0,300");
        useTinySplits();

        run("DELETE FROM t WHERE id % 11 = 3 OR id BETWEEN 40 AND 70", "UPDATE t SET small = 5 WHERE id % 13 = 0");

        expect("SELECT id, s, b, f, IF(id % 13 = 0, 5, small) AS small, big, d, fixed, st, old, bare FROM ("
                + MIXED_ROWS + ") WHERE id % 11 <> 3 AND id NOT BETWEEN 40 AND 70");
        assertThat(json(spark.table("t"))).isEqualTo(json(spark.table("expected")));
        assertSameUnder(List.of(
                "small < 10",
                "small > 2147483700",
                "big > 9223372036854775850",
                "st.x IS NULL",
                "s = 'text 201'",
                "f > 70",
                "d < 0"));
        assertThat(file).hasBinaryContent(before);
    }

    @ParameterizedTest
    @CsvSource({"PARQUET_1_0,false", "PARQUET_1_0,true", "PARQUET_2_0,false", "PARQUET_2_0,true"})
    void anyPositionsGiveTheRowsOfAFullRead(WriterVersion version, boolean indexed) throws IOException {
        Path file = mixed(version, 4000, 150);
        addFiles(indexed ? file : SourceParquetFiles.withoutIndexes(file), "create => true");
        spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", "53");
        TableState table =
                TableState.latest("t", Sessions.store(spark, folder("t").toString(), Map.of()));
        UnsafeProjection pack =
                UnsafeProjection.create(SparkTypes.stored(table.schema().fields()));
        Random random = new Random(version.ordinal());

        try (OpenFragment fragment = new OpenFragment(
                TaskContexts.reading(spark, table),
                table.list(ScanScope.ALL).fragments().get(0).fragment())) {
            FragmentRows reader = new FragmentRows(fragment, table.schema().fields());
            Function<RoaringBitmap, List<UnsafeRow>> read = positions -> {
                List<UnsafeRow> rows = new ArrayList<>();
                reader.select(positions);
                while (reader.next()) {
                    reader.batch()
                            .rowIterator()
                            .forEachRemaining(row -> rows.add(pack.apply(row).copy()));
                }
                return rows;
            };
            List<UnsafeRow> all = read.apply(RoaringBitmap.bitmapOfRange(0, 4000));
            for (int round = 0; round < 40; round++) {
                RoaringBitmap positions = new RoaringBitmap();
                int gaps = 1 << random.nextInt(10);
                int runs = 1 << random.nextInt(8);
                for (long at = random.nextInt(gaps); at < 4000; at = positions.last() + 2L + random.nextInt(gaps)) {
                    positions.add(at, Math.min(4000, at + 1 + random.nextInt(runs)));
                }
                assertThat(read.apply(positions))
                        .as("round %d", round)
                        .isEqualTo(positions.stream().mapToObj(all::get).toList());
            }
        }
    }

    @Test
    void typesThatOnlySparksNoteNamesComeBack() {
        String variant = spark.version().startsWith("3.")
                ? ""
                : ", parse_json('{\"a\":' || id || '}') AS v, 'x' COLLATE UTF8_LCASE AS folded";
        save(
                "SELECT id, tinyint(id) AS tiny, INTERVAL '1-2' YEAR TO MONTH AS months, array(INTERVAL '3' DAY) AS days, TIMESTAMP_NTZ'1000-01-01 10:00:00' AS local, map(id, named_struct('a', id)) AS m"
                        + variant + " FROM range(0, 3, 1, 1)");
        Dataset<Row> expected = spark.read().parquet(source.toString());

        assertThat(addFiles("create => true")).isEqualTo("1,0,0,3");
        sql("DELETE FROM t WHERE id % 2 = 1");

        assertThat(spark.table("t").schema()).isEqualTo(expected.schema());
        assertThat(rows(spark.table("t"))).isEqualTo(rows(expected.where("id <> 1")));
    }

    @Test
    void columnsAndMembersFollowRenamesDropsAndWidenings() throws IOException {
        mixed(WriterVersion.PARQUET_1_0);
        addFiles("create => true");

        run(
                "ALTER TABLE t RENAME COLUMN s TO label",
                "ALTER TABLE t DROP COLUMNS (b, st.y, old.element.p)",
                "ALTER TABLE t ADD COLUMNS (b BOOLEAN, st.y STRING, old.element.p INT)",
                "ALTER TABLE t RENAME COLUMN st.x TO z");
        Stream.of(
                        "id TYPE BIGINT",
                        "st.z TYPE BIGINT",
                        "f TYPE DOUBLE",
                        "d TYPE DECIMAL(22,4)",
                        "big TYPE DECIMAL(25,1)")
                .forEach(change -> sql("ALTER TABLE t ALTER COLUMN " + change));

        expect(
                "SELECT bigint(id) AS id, s AS label, double(f) AS f, small, CAST(big AS DECIMAL(25,1)) AS big, CAST(d AS DECIMAL(22,4)) AS d, fixed, IF(st IS NULL, NULL, named_struct('z', bigint(st.x), 'y', string(NULL))) AS st, transform(old, e -> named_struct('q', e.q, 'p', int(NULL))) AS old, bare, boolean(NULL) AS b FROM ("
                        + MIXED_ROWS + ")");
        assertThat(json(spark.table("t"))).isEqualTo(json(spark.table("expected")));
        assertThat(rows("SELECT st.y, old.q FROM t")).isEqualTo(rows("SELECT st.y, old.q FROM expected"));
        assertSameUnder(List.of(
                "label = 'text 7'", "b IS NULL", "st.y IS NULL", "st.z = 9", "big < 9223372036854775660", "d = 0.01"));
    }

    @Test
    void rowsThatSpanPagesAreReadWhole() throws IOException {
        SourceParquetFiles.writeWithSplitRows(source.resolve("f.parquet"), 200);
        addFiles("create => true");
        spark.conf().set("spark.sql.parquet.columnarReaderBatchSize", "3");

        sql("DELETE FROM t WHERE id % 23 NOT IN (2, 6, 7)");

        assertThat(json(spark.table("t")))
                .isEqualTo(
                        json(
                                sql(
                                        "SELECT int(id) AS id, array_repeat(int(id), int(id % 9)) AS list FROM range(200) WHERE id % 23 IN (2, 6, 7)")));
    }

    @Test
    void timesAndTheirBoundsAreScaledByEachFilesOwnUnit() throws IOException {
        long start = Instant.parse("2026-03-01T00:00:00Z").getEpochSecond();
        SourceParquetFiles.write(
                source.resolve("millis.parquet"),
                "required int32 id; optional int64 ts (TIMESTAMP(MILLIS,true));",
                WriterVersion.PARQUET_1_0,
                300,
                (row, i) -> row.append("id", i).append("ts", (start + i) * 1000));
        SourceParquetFiles.write(
                source.resolve("nanos.parquet"),
                "required int32 id; optional int64 ts (TIMESTAMP(NANOS,true));",
                WriterVersion.PARQUET_2_0,
                300,
                (row, i) -> row.append("id", 300 + i).append("ts", (start + 300 + i) * 1_000_000_000 + 999));
        Path int96 = SourceParquetFiles.write(
                source.resolve("int96.parquet"),
                "required int32 id; optional int96 ts;",
                WriterVersion.PARQUET_1_0,
                300,
                (row, i) -> row.append("id", 600 + i)
                        .append("ts", new NanoTime((int) (start / 86_400) + 2_440_588, (600L + i) * 1_000_000_000)));
        SourceParquetFiles.editChunks(int96, chunk -> {
            if (chunk.getMeta_data().getPath_in_schema().contains("ts")) {
                chunk.getMeta_data()
                        .setStatistics(new org.apache.parquet.format.Statistics()
                                .setMin(new byte[12])
                                .setMax(new byte[12])
                                .setNull_count(0));
            }
        });

        assertThat(addFiles("create => true", "partitioning => 'days(ts)'")).isEqualTo("3,0,0,900");

        assertThat(about("SELECT partition, min_event_time, max_event_time, sort_order[0] FROM t.fragments"))
                .containsExactly(
                        "ts_day=2026-03-01,2026-03-01T00:00:00Z,2026-03-01T00:04:59Z,ts",
                        "ts_day=2026-03-01,2026-03-01T00:05:00Z,2026-03-01T00:09:59Z,ts",
                        "ts_day=2026-03-01,2026-03-01T00:10:00Z,2026-03-01T00:14:59Z,ts");
        for (int id : new int[] {100, 400, 700}) {
            Executed query = Executed.of(sql("SELECT id FROM t WHERE ts = timestamp_seconds(" + (start + id) + ")"));
            assertThat(query.rows()).containsExactly(String.valueOf(id));
            assertThat(query.metric("fragmentsRead")).isEqualTo(1);
        }
    }

    @Test
    void statisticsSkipRowGroupsAndIndexesSkipPages() throws IOException {
        SourceParquetFiles.write(
                source.resolve("a.parquet"),
                "required int64 id;",
                WriterVersion.PARQUET_1_0,
                1000,
                (row, i) -> row.append("id", (long) i));
        SourceParquetFiles.withoutIndexes(SourceParquetFiles.write(
                source.resolve("b.parquet"),
                "required int64 id;",
                WriterVersion.PARQUET_1_0,
                1000,
                (row, i) -> row.append("id", 1000L + i)));
        addFiles("create => true");

        Executed byPage = Executed.of(sql("SELECT id FROM t WHERE id = 500"));
        Executed byGroup = Executed.of(sql("SELECT id FROM t WHERE id = 1500"));

        assertThat(byPage.rows()).containsExactly("500");
        assertThat(byPage.metric("pagesRead")).isEqualTo(1);
        assertThat(byPage.metric("pagesSkipped")).isGreaterThan(100);
        assertThat(byGroup.rows()).containsExactly("1500");
        assertThat(byGroup.metric("rowsDecoded")).isBetween(8L, 200L);
    }

    @Test
    void statisticsThatCannotBeTrustedAreWorkedOutFromTheValues() throws IOException {
        Path file = SourceParquetFiles.write(
                source.resolve("f.parquet"),
                "required int32 id; required double x; optional binary s (STRING);",
                WriterVersion.PARQUET_1_0,
                3,
                (row, i) -> row.append("id", i)
                        .append("x", i == 1 ? Double.NaN : i)
                        .append("s", List.of("a", "é", "z").get(i)));
        // The bounds of a writer that skips NaN and compares bytes as signed.
        SourceParquetFiles.editFooter(SourceParquetFiles.withoutIndexes(file), footer -> {
            footer.unsetColumn_orders();
            List<org.apache.parquet.format.ColumnChunk> chunks =
                    footer.getRow_groups().get(0).getColumns();
            chunks.get(0).getMeta_data().unsetStatistics();
            chunks.get(1)
                    .getMeta_data()
                    .setStatistics(new org.apache.parquet.format.Statistics()
                            .setMin(new byte[8])
                            .setMax(ByteBuffer.allocate(8)
                                    .order(ByteOrder.LITTLE_ENDIAN)
                                    .putDouble(2)
                                    .array())
                            .setNull_count(0));
            chunks.get(2)
                    .getMeta_data()
                    .setStatistics(new org.apache.parquet.format.Statistics()
                            .setMin("é".getBytes(UTF_8))
                            .setMax("z".getBytes(UTF_8))
                            .setNull_count(0));
        });
        addFiles("create => true");

        Executed extremes = Executed.of(sql("SELECT max(id), max(x), min(s), max(s) FROM t"));

        assertThat(extremes.rows()).containsExactly("2,NaN,a,é");
        assertThat(extremes.scans()).isEmpty();
        assertThat(rows("SELECT id FROM t WHERE x > 5 UNION ALL SELECT id FROM t WHERE s = 'a'"))
                .containsExactly("0", "1");
    }

    @Test
    void theJulianCalendarIsRebasedAsItWasAtImport() throws IOException {
        spark.conf().set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY");
        spark.conf().set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY");
        save("SELECT 1 AS id, DATE'1000-01-01' AS day, TIMESTAMP'1000-01-01 10:00:00' AS ts");
        int julianDay = (int) LocalDate.of(1000, 1, 7).toEpochDay();
        SourceParquetFiles.write(
                source.resolve("silent.parquet"),
                "required int32 id; optional int32 day (DATE);",
                WriterVersion.PARQUET_1_0,
                1,
                (row, i) -> row.append("id", 2).append("day", julianDay));

        spark.conf().set("spark.sql.parquet.datetimeRebaseModeInRead", "EXCEPTION");
        assertRefused(
                () -> addFiles("create => true"), "VARVE_UNREADABLE_SOURCE", "silent.parquet", "datetimeRebaseMode");
        spark.conf().set("spark.sql.parquet.datetimeRebaseModeInRead", "LEGACY");
        addFiles("create => true");
        spark.conf().set("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED");

        assertThat(rows("SELECT * FROM t WHERE day <= DATE'1000-01-02'"))
                .containsExactly("1,1000-01-01,1000-01-01T10:00:00Z", "2,1000-01-02,null");
    }

    @Test
    void aFileThatTheDecoderCannotEnterMidwayIsCopied() throws IOException {
        Path file = SourceParquetFiles.write(
                source.resolve("f.parquet"),
                "required binary s (STRING);",
                WriterVersion.PARQUET_2_0,
                100,
                (row, i) -> row.append("s", "text " + i));
        SourceParquetFiles.editFooter(file, footer -> footer.setCreated_by("parquet-mr version 1.7.0 (build 1)"));

        assertThat(addFiles("create => true")).isEqualTo("0,1,0,100");
        assertThat(rows("SELECT s FROM t WHERE s LIKE '% 45'")).containsExactly("text 45");
    }

    @Test
    void aFileThatChangesAfterItsImportFailsTheReadAndTheNextImport() throws IOException {
        Path file = SourceParquetFiles.write(
                source.resolve("f.parquet"),
                "required int32 id;",
                WriterVersion.PARQUET_1_0,
                10,
                (row, i) -> row.append("id", i));
        addFiles("create => true");

        SourceParquetFiles.editFooter(
                file, footer -> footer.setCreated_by(footer.getCreated_by().toUpperCase(Locale.ROOT)));

        assertRefused(() -> rows("SELECT * FROM t"), "VARVE_CORRUPT_FILE", "f.parquet", "checksum");
        assertRefused(this::addFiles, "VARVE_SOURCE_CHANGED", "f.parquet");
    }
}
