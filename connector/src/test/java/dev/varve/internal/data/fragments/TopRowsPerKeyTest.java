package dev.varve.internal.data.fragments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.RowProjection;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.TestFiles;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads rows (key, time, id) from one fragment in small segments. */
class TopRowsPerKeyTest {
    private static final List<Long> EXTREMES = Arrays.asList(null, Long.MIN_VALUE, Long.MAX_VALUE, -1L, 0L);

    /** Returns the rows that a task delivers. */
    private static List<List<Object>> read(
            List<List<Object>> rows, Function<Integer, RowArrangement.Top> topBy, boolean countsValues, long taskBytes)
            throws IOException {
        try (TestFiles table = new TestFiles(
                Map.of("page-row-limit", "50", "row-group-size", "4 KB"), Kind.LONG, Kind.LONG, Kind.LONG)) {
            List<Field> columns = table.context().columns();
            FragmentFiles files = new FragmentFiles(List.of(table.write(rows)), List.of(), List.of()).inheriting(1);
            Split split = Split.whole(new Fragment(1, rows.size(), files, new RowLineage(0, 1, 1, 0, List.of())));
            RowProjection key = () -> UnsafeProjection.create(SparkTypes.stored(columns.subList(0, 1)))::apply;
            RowArrangement.Top top = topBy.apply(columns.get(1).id());
            ScanTask.TopRows wanted = new ScanTask.TopRows(
                    top,
                    new RowArrangement.TopPerKey(
                            top,
                            countsValues,
                            new RowArrangement.Key(columns.subList(0, 1), key, true, "c0"),
                            new RowArrangement.Free()),
                    Map.of(1L, new ScanTask.LeadingKey(ValueBounds.unknown(), false)));
            ReadContext context = new ReadContext(
                    table.context().files(),
                    new Schema(0, columns),
                    null,
                    new ReadBudget(64, 1 << 20, 1 << 10, taskBytes));
            List<List<Object>> found = new ArrayList<>();
            try (Batches batches = TaskReader.open(
                    new ScanTask(List.of(), false, List.of(List.of(split)), List.of(), List.of(), wanted),
                    context,
                    columns,
                    new ReadCounts())) {
                while (batches.next()) {
                    found.addAll(TestFiles.rowsOf(batches.batch()));
                }
            }
            return found;
        }
    }

    /** The times of the rows that rank within the limit, by key. */
    private static Map<List<Object>, List<Long>> topTimes(
            List<List<Object>> rows, RowArrangement.Top top, boolean countsValues) {
        Comparator<Long> values = top.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
        Comparator<Long> order = top.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values);
        Map<List<Object>, List<Long>> byKey = rows.stream()
                .collect(Collectors.groupingBy(
                        row -> row.subList(0, 1), Collectors.mapping(row -> (Long) row.get(1), Collectors.toList())));
        byKey.replaceAll((key, times) -> {
            List<Long> best = (countsValues ? times.stream().distinct() : times.stream())
                    .sorted(order)
                    .limit(top.limit())
                    .toList();
            return top.onlyKey()
                    ? best
                    : times.stream().filter(best::contains).sorted(order).toList();
        });
        return byKey;
    }

    @Property(seed = "1", tries = 60)
    void returnsEveryTopRowWhateverTheMemory(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        int keys = 1 + random.nextInt(300);
        int times = 1 + random.nextInt(200);
        List<List<Object>> rows = LongStream.range(0, 1 + random.nextInt(2000))
                .mapToObj(id -> Arrays.<Object>asList(
                        random.nextInt(20) == 0 ? null : (long) random.nextInt(keys),
                        random.nextInt(5) == 0
                                ? EXTREMES.get(random.nextInt(EXTREMES.size()))
                                : Long.valueOf(random.nextInt(times)),
                        id))
                .toList();
        int ties = random.nextInt(3);
        RowArrangement.Top top =
                new RowArrangement.Top(0, random.nextBoolean(), random.nextBoolean(), ties == 0, 1 + random.nextInt(5));

        List<List<Object>> found = read(
                rows,
                id -> new RowArrangement.Top(id, top.descending(), top.nullsFirst(), top.onlyKey(), top.limit()),
                ties == 2,
                random.nextBoolean() ? 1 << 20 : 1 << 13);

        assertThat(found).doesNotHaveDuplicates().allMatch(row -> row.equals(rows.get(((Long) row.get(2)).intValue())));
        assertThat(topTimes(found, top, ties == 2)).isEqualTo(topTimes(rows, top, ties == 2));
    }

    @Example
    void keysThatOutgrowTheMemoryStillGainIfTheirRowsAreAdjacent() throws IOException {
        List<List<Object>> rows = LongStream.range(0, 20_000)
                .mapToObj(id -> List.<Object>of(id / 20, id % 20, id))
                .toList();

        assertThat(read(rows, id -> new RowArrangement.Top(id, true, false, true, 1), false, 1 << 15))
                .hasSizeBetween(1000, 4000);
    }

    @Example
    void aFullTableTakesNoFurtherKey() {
        ScoresByKey table = new ScoresByKey(1, BestScores.Ties.ARBITRARY, 10_000);
        WritableColumnVector keys = SparkTypes.vector(Type.of(Kind.LONG), 1000);
        IntStream.range(0, 1000).forEach(i -> keys.putLong(i, i % 500));

        int[] entries = table.find(
                new ColumnarBatch(new ColumnVector[] {keys}, 1000),
                UnsafeProjection.create(new DataType[] {DataTypes.LongType})::apply);

        assertThat(table.size()).isBetween(50, 100);
        assertThat(Arrays.copyOfRange(entries, 500, 1000)).isEqualTo(Arrays.copyOf(entries, 500));
        assertThat(IntStream.of(entries).distinct()).hasSize(table.size() + 1).contains(ScoresByKey.NO_ROOM);
    }
}
