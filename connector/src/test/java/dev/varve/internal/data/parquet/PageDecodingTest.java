package dev.varve.internal.data.parquet;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.TestFiles;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type.Kind;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/** Writes a file, reads chosen rows back, and compares them with the rows that were written. */
class PageDecodingTest {
    private static final int ROWS = 1000;
    private static final int PAGE_ROWS = 100;
    private static final Map<String, String> SMALL_PAGES = Map.of("page-row-limit", String.valueOf(PAGE_ROWS));
    private static final ReadBudget BUDGET = new ReadBudget(64, 1 << 20, 1 << 20, 1 << 20);

    @Property(seed = "1", tries = 30)
    void anyRowsReadBackUnderAnyBudget(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Map<String, String> properties = Map.of(
                "page-row-limit", String.valueOf(10 + random.nextInt(200)),
                "row-group-size", random.nextBoolean() ? "8 KB" : "1 MB",
                "compression", List.of("zstd", "snappy", "uncompressed").get(random.nextInt(3)));
        int distinct = random.nextBoolean() ? 5 : Integer.MAX_VALUE;
        List<List<Object>> rows = new ArrayList<>();
        boolean[] inNullRun = new boolean[6];
        for (int i = 0; i < ROWS; i++) {
            int number = random.nextInt(distinct);
            Object[] row = {number, number * -7919L, number / 3.0, "é" + number, number % 2 == 0, number / 7f};
            for (int column = 0; column < row.length; column++) {
                inNullRun[column] ^= random.nextInt(60) == 0;
                row[column] = inNullRun[column] ? null : row[column];
            }
            rows.add(Arrays.asList(row));
        }
        RoaringBitmap chosen = new RoaringBitmap();
        int longestRun = random.nextBoolean() ? 2 : 300;
        for (long start = random.nextInt(100); start < ROWS; start += longestRun + random.nextInt(150)) {
            chosen.add(start, Math.min(ROWS, start + 1 + random.nextInt(longestRun)));
        }
        ReadBudget budget =
                new ReadBudget(1 + random.nextInt(300), 1 << (8 + random.nextInt(12)), random.nextInt(4096), 1 << 20);

        try (TestFiles files = new TestFiles(
                        properties, Kind.INT, Kind.LONG, Kind.DOUBLE, Kind.STRING, Kind.BOOLEAN, Kind.FLOAT);
                ParquetInput input = open(files, files.write(rows))) {
            assertThat(read(files, input, chosen, budget)).isEqualTo(pick(rows, chosen));
        }
    }

    @Example
    void fewDistinctValuesUseADictionary() throws IOException {
        assertRoundTrip(Kind.STRING, Encoding.RLE_DICTIONARY, i -> i % 7 == 0 ? "" : "value " + i % 3);
        assertRoundTrip(Kind.LONG, Encoding.RLE_DICTIONARY, i -> i % 2 == 0 ? Long.MIN_VALUE : Long.MAX_VALUE);
    }

    @Example
    void distinctIntegersUseDeltasEvenIfTheDeltasOverflow() throws IOException {
        Random random = new Random(2);
        assertRoundTrip(Kind.LONG, Encoding.DELTA_BINARY_PACKED, i -> 1_700_000_000_000L + i);
        assertRoundTrip(Kind.LONG, Encoding.DELTA_BINARY_PACKED, i -> random.nextLong() >> 3);
        assertRoundTrip(
                Kind.LONG, Encoding.DELTA_BINARY_PACKED, i -> i % 2 == 0 ? Long.MIN_VALUE + i : Long.MAX_VALUE - i / 2);
        assertRoundTrip(
                Kind.INT,
                Encoding.DELTA_BINARY_PACKED,
                i -> i % 2 == 0 ? Integer.MIN_VALUE + i : Integer.MAX_VALUE - i / 2);
    }

    @Example
    void otherDistinctValuesArePlain() throws IOException {
        List<Double> extremes =
                List.of(Double.NaN, -0.0, 0.0, Double.MIN_VALUE, -Double.MAX_VALUE, Double.POSITIVE_INFINITY);
        assertRoundTrip(Kind.DOUBLE, Encoding.PLAIN, i -> i < extremes.size() ? extremes.get(i) : i / 7.0);
        assertRoundTrip(Kind.STRING, Encoding.PLAIN, i -> i == 3 ? "long".repeat(50_000) : "日本 " + i);
    }

    @Example
    void aBatchMayBeginInTheDictionaryAndEndOutsideIt() throws IOException {
        List<List<Object>> rows = column(i -> i % 9 == 0 ? null : i < 250 ? "value " + i % 3 : i + "x".repeat(4000));
        try (TestFiles files = new TestFiles(SMALL_PAGES, Kind.STRING);
                ParquetInput input = open(files, files.write(rows))) {
            assertThat(input.chunk(onlyColumn(input), 0).getEncodingStats().getDataEncodings())
                    .containsExactlyInAnyOrder(Encoding.RLE_DICTIONARY, Encoding.PLAIN);
            for (RoaringBitmap chosen :
                    List.of(RoaringBitmap.bitmapOfRange(0, ROWS), RoaringBitmap.bitmapOf(0, 1, 260, 990, 999))) {
                assertThat(read(files, input, chosen, BUDGET)).isEqualTo(pick(rows, chosen));
            }
        }
    }

    @Example
    void onlyValuesThatCompressBadlyGetShortPages() throws IOException {
        Random random = new Random(3);
        Map<String, String> properties = Map.of("page-row-limit", "250");
        List<List<Object>> rows = IntStream.range(0, ROWS)
                .mapToObj(i -> List.<Object>of(new BigInteger(4000, random).toString(16), i + " repeated".repeat(110)))
                .toList();
        try (TestFiles files = new TestFiles(properties, Kind.STRING, Kind.STRING);
                ParquetInput input = open(files, files.write(rows))) {
            List<Integer> pages = input.schema().getColumns().stream()
                    .map(column -> input.offsetIndex(input.chunk(column, 0)).getPageCount())
                    .toList();
            assertThat(pages.get(0)).isBetween(8, 16);
            assertThat(pages.get(1)).isEqualTo(4);
            assertThat(read(files, input, RoaringBitmap.bitmapOfRange(0, ROWS), BUDGET))
                    .isEqualTo(rows);
        }
    }

    @Example
    void runsOfNullsMayFillWholePages() throws IOException {
        assertRoundTrip(Kind.INT, Encoding.DELTA_BINARY_PACKED, i -> i >= 150 && i < 450 || i >= 899 ? null : i);
    }

    @Example
    void aDamagedPageFailsOnlyTheReadsThatNeedIt() throws IOException {
        List<List<Object>> rows = column(i -> (long) i * i);
        try (TestFiles files = new TestFiles(SMALL_PAGES, Kind.LONG)) {
            DataFile file = files.write(rows);
            byte[] stored = Files.readAllBytes(files.localPath(file));
            try (ParquetInput input = open(files, file)) {
                OffsetIndex index = input.offsetIndex(input.chunk(onlyColumn(input), 0));
                stored[(int) index.getOffset(3) - 1] ^= 1;
            }
            Files.write(files.localPath(file), stored);

            try (ParquetInput input = open(files, file)) {
                RoaringBitmap around = RoaringBitmap.bitmapOf(2 * PAGE_ROWS - 1, 3 * PAGE_ROWS);
                assertThat(read(files, input, around, BUDGET)).isEqualTo(pick(rows, around));
                assertRefused(
                        () -> read(files, input, RoaringBitmap.bitmapOf(2 * PAGE_ROWS), BUDGET),
                        file.path(),
                        "a page of c0 is damaged (checksum mismatch)");
            }
        }
    }

    /** Checks the column's encoding and pages, then reads all rows, every third row, and rows at the edges of pages. */
    private static void assertRoundTrip(Kind kind, Encoding encoding, IntFunction<Object> cells) throws IOException {
        List<List<Object>> rows = column(cells);
        try (TestFiles files = new TestFiles(SMALL_PAGES, kind);
                ParquetInput input = open(files, files.write(rows))) {
            ColumnDescriptor column = onlyColumn(input);
            assertThat(input.chunk(column, 0).getEncodingStats().getDataEncodings())
                    .containsExactly(encoding);
            assertThat(input.offsetIndex(input.chunk(column, 0)).getPageCount()).isEqualTo(ROWS / PAGE_ROWS);
            for (RoaringBitmap chosen : List.of(
                    RoaringBitmap.bitmapOfRange(0, ROWS),
                    RoaringBitmap.bitmapOfRange(3 * PAGE_ROWS, 5 * PAGE_ROWS + 1),
                    RoaringBitmap.bitmapOf(
                            IntStream.range(0, ROWS / 3).map(i -> 3 * i + 1).toArray()),
                    RoaringBitmap.bitmapOf(PAGE_ROWS - 1, PAGE_ROWS, 7 * PAGE_ROWS + 1, ROWS - 1))) {
                assertThat(read(files, input, chosen, BUDGET)).isEqualTo(pick(rows, chosen));
            }
        }
    }

    private static List<List<Object>> column(IntFunction<Object> cells) {
        return IntStream.range(0, ROWS)
                .mapToObj(i -> Arrays.asList(new Object[] {cells.apply(i)}))
                .toList();
    }

    private static List<List<Object>> pick(List<List<Object>> rows, RoaringBitmap chosen) {
        return chosen.stream().mapToObj(rows::get).toList();
    }

    private static ColumnDescriptor onlyColumn(ParquetInput input) {
        return input.schema().getColumns().get(0);
    }

    private static ParquetInput open(TestFiles files, DataFile file) {
        TableAccess access = files.context().files();
        FileBytes bytes = new FileBytes(access, access.paths().resolve(file), file.size());
        return new ParquetInput(bytes, file, ROWS, access.configuration());
    }

    private static List<List<Object>> read(
            TestFiles files, ParquetInput input, RoaringBitmap chosen, ReadBudget whole) {
        List<Field> columns = files.context().columns();
        ReadBudget budget = whole.forColumns(columns, ROWS);
        ColumnReader reader = input.read(columns, budget);
        BatchCutter cutter = new BatchCutter(List.of(reader), columns, budget);
        List<List<Object>> rows = new ArrayList<>();
        for (int start = 0; start < ROWS; start = input.groupEnd(start)) {
            RoaringBitmap inGroup =
                    RoaringBitmap.and(chosen, RoaringBitmap.bitmapOfRange(start, input.groupEnd(start)));
            if (!inGroup.isEmpty()) {
                cutter.select(inGroup);
            }
            while (cutter.hasNext()) {
                int count = cutter.propose();
                cutter.take(count);
                rows.addAll(TestFiles.rowsOf(new ColumnarBatch(reader.next(count), count)));
            }
        }
        return rows;
    }
}
