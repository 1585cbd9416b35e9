package dev.varve.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;

/** A table as plain maps in memory, and the random values, conditions and rows that drive it. */
final class Model {
    /** Rows hold cells by {@code key}, which outlives a rename. Times are seconds since 1970. */
    record Column(int key, String name, String type) {
        String literal(Object value) {
            return type.equals("TIMESTAMP")
                    ? "timestamp_seconds(" + value + ")"
                    : "CAST(" + (value == null ? "NULL" : "'" + value + "'") + " AS " + type + ")";
        }
    }

    /** A condition in SQL and in Java, where null is SQL's unknown. */
    record Condition(String sql, Function<Map<Integer, Object>, Boolean> test) {
        static final Condition TRUE = new Condition("true", row -> true);

        boolean holds(Map<Integer, Object> row) {
            return Boolean.TRUE.equals(test.apply(row));
        }
    }

    record State(List<Column> columns, List<Map<Integer, Object>> rows) {}

    static final int ID = 0;
    static final int BEGIN = 1;
    static final int END = 2;
    /** 2010-11-05. Two days later, clocks in North America go back: in St. John's, from just after midnight to the day before. */
    static final long FIRST_DAY = 14_918;

    static final long START = FIRST_DAY * 86_400;
    static final long SECONDS = 4 * 86_400;
    /** SQL's ascending order. */
    static final Comparator<Object> ORDER = Comparator.nullsFirst((a, b) -> a instanceof String text
            ? Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) b).getBytes(UTF_8))
            : Double.compare(((Number) a).doubleValue() + 0.0, ((Number) b).doubleValue() + 0.0));

    private static final List<String> TEXTS = List.of("", "a", "ab", "b", "é", "\uFFFD", "😀");
    private static final List<Double> SPECIAL = List.of(Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY);

    final Random random;
    final List<Column> columns = new ArrayList<>(List.of(
            new Column(ID, "id", "BIGINT"),
            new Column(BEGIN, "ts", "TIMESTAMP"),
            new Column(END, "te", "TIMESTAMP"),
            new Column(3, "k", "STRING"),
            new Column(4, "d", "INT"),
            new Column(5, "x", "DOUBLE"),
            new Column(6, "n", "INT")));
    List<Map<Integer, Object>> rows = new ArrayList<>();
    private long nextId;

    Model(long seed) {
        random = new Random(seed);
    }

    State state() {
        return new State(
                List.copyOf(columns),
                rows.stream().<Map<Integer, Object>>map(HashMap::new).toList());
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> some(List<T> choices, int most) {
        List<T> shuffled = new ArrayList<>(choices);
        Collections.shuffle(shuffled, random);
        return shuffled.subList(0, 1 + random.nextInt(Math.min(most, choices.size())));
    }

    /** A value from anywhere in a range far wider than that of new rows, so that updates leave every index's bounds. */
    Object value(Column column) {
        return value(column, random.nextDouble() * 3 - 1);
    }

    /** Rows whose values rise with their position, so that pages have narrow bounds. Times tie often. */
    List<Map<Integer, Object>> newRows(int count) {
        double start = random.nextDouble();
        double width = random.nextBoolean() ? 0.2 : 1;
        return IntStream.range(0, count)
                .mapToObj(i -> {
                    Map<Integer, Object> row = new HashMap<>();
                    columns.forEach(column -> row.put(column.key, value(column, (start + width * i / count) % 1)));
                    row.put(ID, nextId++);
                    row.computeIfPresent(END, (key, end) -> (Long) end + 3600L * random.nextInt(40));
                    return row;
                })
                .toList();
    }

    Condition condition(State state, int depth) {
        if (depth == 0 || random.nextInt(3) == 0) {
            return leaf(state);
        }
        Condition a = condition(state, depth - 1);
        Condition b = condition(state, depth - 1);
        Boolean decisive = random.nextBoolean();
        return random.nextInt(4) == 0
                ? new Condition("NOT (" + a.sql + ")", a.test.andThen(truth -> truth == null ? null : !truth))
                : new Condition("(" + a.sql + (decisive ? " OR " : " AND ") + b.sql + ")", row -> {
                    List<Boolean> both = Arrays.asList(a.test.apply(row), b.test.apply(row));
                    return both.contains(decisive) ? decisive : both.contains(null) ? null : Boolean.valueOf(!decisive);
                });
    }

    /** A test for one value, which may be NULL. */
    Condition equality(Column column, Object value) {
        return new Condition(
                column.name + " <=> " + column.literal(value), row -> ORDER.compare(row.get(column.key), value) == 0);
    }

    String values(List<Map<Integer, Object>> given) {
        return "SELECT * FROM VALUES "
                + given.stream()
                        .map(row -> columns.stream()
                                .map(column -> column.literal(row.get(column.key)))
                                .collect(Collectors.joining(", ", "(", ")")))
                        .collect(Collectors.joining(", "))
                + " AS v(" + names(columns) + ")";
    }

    static String names(List<Column> columns) {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    static List<Object> cells(Map<Integer, Object> row, List<Column> columns) {
        return columns.stream().map(column -> row.get(column.key)).toList();
    }

    /** A row of Spark's, in the model's terms. */
    static List<Object> cells(Row row) {
        return IntStream.range(0, row.length())
                .mapToObj(row::get)
                .map(cell -> cell instanceof Instant time
                        ? (Object) time.getEpochSecond()
                        : cell instanceof Integer number ? (Object) number.longValue() : cell)
                .toList();
    }

    static int compare(List<Object> a, List<Object> b) {
        return Arrays.compare(a.toArray(), b.toArray(), ORDER);
    }

    private Object value(Column column, double place) {
        return random.nextInt(12) == 0
                ? null
                : switch (column.type) {
                    case "TIMESTAMP" -> START + (long) (place * SECONDS) / 7200 * 7200;
                    case "STRING" -> pick(TEXTS);
                    case "DOUBLE" ->
                        random.nextInt(15) == 0 ? pick(SPECIAL) : Double.valueOf(Math.rint(place * 100) / 4);
                    default -> Long.valueOf(column.key == 4 ? random.nextInt(5) : (long) (place * 100));
                };
    }

    private Condition leaf(State state) {
        Column column = pick(state.columns);
        Supplier<Object> constant = () -> state.rows.isEmpty() || random.nextInt(5) == 0
                ? value(column)
                : pick(state.rows).get(column.key);
        Object a = constant.get();
        Object b = constant.get();
        Map<String, IntPredicate> comparisons = new TreeMap<>(Map.of(
                "=",
                c -> c == 0,
                "<>",
                c -> c != 0,
                "<",
                c -> c < 0,
                "<=",
                c -> c <= 0,
                ">",
                c -> c > 0,
                ">=",
                c -> c >= 0));
        String operator = pick(List.copyOf(comparisons.keySet()));
        return switch (random.nextInt(8)) {
            case 0 -> equality(column, a);
            case 1 -> new Condition(column.name + " IS NULL", row -> row.get(column.key) == null);
            case 2 ->
                new Condition(column.name + " IN (" + column.literal(a) + ", " + column.literal(b) + ")", row -> {
                    Object cell = row.get(column.key);
                    boolean found = ORDER.compare(cell, a) == 0 || ORDER.compare(cell, b) == 0;
                    return cell == null || (!found && (a == null || b == null)) ? null : Boolean.valueOf(found);
                });
            case 3 -> new Condition("id % 3 = 1", row -> (Long) row.get(ID) % 3 == 1);
            default ->
                new Condition(
                        column.name + " " + operator + " " + column.literal(a),
                        row -> row.get(column.key) == null || a == null
                                ? null
                                : Boolean.valueOf(
                                        comparisons.get(operator).test(ORDER.compare(row.get(column.key), a))));
        };
    }
}
