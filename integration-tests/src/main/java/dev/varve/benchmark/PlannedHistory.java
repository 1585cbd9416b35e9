package dev.varve.benchmark;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The history that planning is measured on: one commit a day, each of a thousand files that exist only as metadata. Two
 * files in a hundred hold events from up to two days before they arrived.
 */
record PlannedHistory(int commits, long seed) {
    static final int FILES_PER_COMMIT = 1000;
    static final int EVENT_TIME = 1;
    static final int INSERT_TIME = 2;
    static final long HOUR = TimeRange.MICROS_PER_DAY / 24;
    static final List<Field> COLUMNS = columns();
    private static final long START = LocalDate.of(2024, 1, 1).toEpochDay() * TimeRange.MICROS_PER_DAY;
    private static final long SLICE = TimeRange.MICROS_PER_DAY / FILES_PER_COMMIT;

    /** One file, with its statistics by field id. */
    record Entry(
            String path, long bytes, int rows, TimeRange event, TimeRange insert, Map<Integer, ColumnStats> stats) {
        long day() {
            return Math.floorDiv(event.min(), TimeRange.MICROS_PER_DAY);
        }
    }

    /** Noon on the day of the middle commit. */
    long middle() {
        return START + commits / 2 * TimeRange.MICROS_PER_DAY + 12 * HOUR;
    }

    List<Entry> commit(int day) {
        Random random = new Random(seed * 1_000_003 + day);
        return IntStream.range(0, FILES_PER_COMMIT)
                .mapToObj(i -> entry((long) day * FILES_PER_COMMIT + i, random))
                .toList();
    }

    private static Entry entry(long slice, Random random) {
        int delay = random.nextInt(100) < 2 ? random.nextInt(2 * FILES_PER_COMMIT) : 0;
        TimeRange event = within(slice - delay, random);
        TimeRange insert = within(slice, random);
        int rows = 100_000 + random.nextInt(200_000);
        Map<Integer, ColumnStats> stats = new HashMap<>();
        for (Field column : COLUMNS) {
            stats.put(
                    column.id(),
                    switch (column.type().kind()) {
                        case TIMESTAMP -> exact(column.id() == EVENT_TIME ? event : insert, rows);
                        case LONG ->
                            exact(
                                    Value.of(random.nextInt(1000)),
                                    Value.of(1000 + random.nextInt(2_000_000)),
                                    rows,
                                    random);
                        case DOUBLE ->
                            exact(
                                    new Value.Real(random.nextInt(1000) / 1e3),
                                    new Value.Real(1 + random.nextInt(1_000_000) / 1e3),
                                    rows,
                                    random);
                        default ->
                            exact(
                                    Value.of("a" + Integer.toHexString(random.nextInt())),
                                    Value.of("z" + Integer.toHexString(random.nextInt())),
                                    rows,
                                    random);
                    });
        }
        String path = "data/" + new UUID(random.nextLong(), random.nextLong()) + ".parquet";
        return new Entry(path, rows * 70L + random.nextInt(100_000), rows, event, insert, stats);
    }

    private static TimeRange within(long slice, Random random) {
        long start = START + slice * SLICE;
        return new TimeRange(start + random.nextInt(1000), start + SLICE - 1 - random.nextInt(1000));
    }

    private static ColumnStats exact(TimeRange range, int rows) {
        return new ColumnStats(Value.of(range.min()), Value.of(range.max()), rows, 0, 0, true);
    }

    private static ColumnStats exact(Value lower, Value upper, int rows, Random random) {
        int nulls = random.nextInt(100);
        return new ColumnStats(lower, upper, rows - nulls, nulls, 0, true);
    }

    private static List<Field> columns() {
        List<Type.Kind> kinds =
                List.of(Type.Kind.LONG, Type.Kind.STRING, Type.Kind.LONG, Type.Kind.STRING, Type.Kind.DOUBLE);
        Type time = Type.of(Type.Kind.TIMESTAMP);
        return Stream.concat(
                        Stream.of(
                                Field.optional(EVENT_TIME, "event_time", time),
                                Field.optional(INSERT_TIME, "insert_time", time)),
                        IntStream.rangeClosed(3, 16)
                                .mapToObj(id -> Field.optional(id, "c" + id, Type.of(kinds.get(id % kinds.size())))))
                .toList();
    }
}
