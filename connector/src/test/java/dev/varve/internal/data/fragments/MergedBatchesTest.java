package dev.varve.internal.data.fragments;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.TestFiles;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;

/** Merges sources in memory. The sort that takes over when they exceed the budget needs Spark, and is not tested here. */
class MergedBatchesTest {
    private static final List<Field> COLUMNS = List.of(
            Field.optional(1, "id", Type.of(Kind.INT)),
            Field.optional(2, "number", Type.of(Kind.LONG)),
            Field.optional(3, "text", Type.of(Kind.STRING)));
    private static final KeyedColumns KEYED = new KeyedColumns(COLUMNS, List.of(1, 2), false);
    private static final Comparator<List<Object>> BY_KEY = Comparator.comparing(
                    (List<Object> row) -> (Long) row.get(1), Comparator.nullsFirst(Comparator.<Long>naturalOrder()))
            .thenComparing(row -> (String) row.get(2), Comparator.nullsFirst(Comparator.<String>naturalOrder()));

    /** Overwrites its vectors with each batch, as a reader of files does. */
    private static final class ListSource implements Batches {
        private final Iterator<List<Object>> rows;
        private final int batchRows;
        private final WritableColumnVector[] vectors;
        private int count;
        private boolean closed;

        ListSource(int batchRows, List<List<Object>> rows) {
            this.rows = rows.iterator();
            this.batchRows = batchRows;
            vectors = COLUMNS.stream()
                    .map(column -> SparkTypes.vector(column.type(), batchRows))
                    .toArray(WritableColumnVector[]::new);
        }

        @Override
        public boolean next() {
            Arrays.stream(vectors).forEach(WritableColumnVector::reset);
            for (count = 0; count < batchRows && rows.hasNext(); count++) {
                List<Object> row = rows.next();
                for (int i = 0; i < vectors.length; i++) {
                    if (row.get(i) instanceof Integer id) {
                        vectors[i].putInt(count, id);
                    } else if (row.get(i) instanceof Long number) {
                        vectors[i].putLong(count, number);
                    } else if (row.get(i) instanceof String text) {
                        vectors[i].putByteArray(
                                count, UTF8String.fromString(text).getBytes());
                    } else {
                        vectors[i].putNull(count);
                    }
                }
            }
            return count > 0;
        }

        @Override
        public ColumnarBatch batch() {
            return new ColumnarBatch(vectors, count);
        }

        @Override
        public void close() {
            closed = true;
        }
    }

    @Example
    void nullKeysComeFirstAndKeysNeedNotBeReturned() {
        List<ListSource> sources = List.of(
                new ListSource(2, List.of(row(2, null, "a"), row(3, Long.MIN_VALUE, "z"), row(6, 5L, "é"))),
                new ListSource(2, List.of()),
                new ListSource(
                        2, List.of(row(1, null, null), row(4, 5L, null), row(5, 5L, "z"), row(7, Long.MAX_VALUE, ""))));

        assertThat(merge(sources, 1, 3))
                .isEqualTo(IntStream.rangeClosed(1, 7).mapToObj(List::of).toList());
    }

    @Example
    void emptySourcesGiveNoBatch() {
        assertThat(merge(List.of(), 3, 4)).isEmpty();
        assertThat(merge(List.of(new ListSource(2, List.of()), new ListSource(2, List.of())), 3, 4))
                .isEmpty();
    }

    /** Rows of different sources that tie may come in any order. Ids show that each row comes exactly once. */
    @Property(seed = "1", tries = 300)
    void givesEveryRowOnceInOrderOfKey(@ForAll long seed) {
        Random random = new Random(seed);
        int distinct = List.of(1, 4, 1000).get(random.nextInt(3));
        List<List<Object>> all = new ArrayList<>();
        List<ListSource> sources = new ArrayList<>();
        for (int source = random.nextInt(6); source >= 0; source--) {
            // Sources that do not overlap let whole batches through uncopied.
            long offset = random.nextInt(3) * 1000L;
            List<List<Object>> rows = new ArrayList<>();
            for (int left = random.nextInt(4) == 0 ? 0 : random.nextInt(80); left > 0; left--) {
                rows.add(row(
                        all.size() + left,
                        random.nextInt(10) == 0 ? null : offset + random.nextInt(distinct),
                        random.nextInt(5) == 0 ? null : "k".repeat(random.nextInt(3))));
            }
            rows.sort(BY_KEY);
            all.addAll(rows);
            sources.add(new ListSource(1 + random.nextInt(16), rows));
        }

        List<List<Object>> merged = merge(sources, 3, 16);

        assertThat(merged).isSortedAccordingTo(BY_KEY).containsExactlyInAnyOrderElementsOf(all);
    }

    private static List<List<Object>> merge(List<ListSource> sources, int outputs, int batchRows) {
        ReadBudget budget = new ReadBudget(batchRows, 1 << 20, 0, 1 << 20);
        List<List<Object>> rows = new ArrayList<>();
        try (Batches merged = new MergedBatches(List.copyOf(sources), KEYED, outputs, budget)) {
            while (merged.next()) {
                assertThat(merged.batch().numRows()).isBetween(1, batchRows);
                rows.addAll(TestFiles.rowsOf(merged.batch()));
            }
        }
        assertThat(sources).allMatch(source -> source.closed);
        return rows;
    }

    private static List<Object> row(int id, Long number, String text) {
        return Arrays.asList(id, number, text);
    }
}
