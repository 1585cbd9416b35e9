package dev.varve.it;

import static dev.varve.it.ModelTest.assertSameRows;
import static dev.varve.it.ModelTest.expected;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.it.Model.Column;
import dev.varve.it.Model.Condition;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares time-series queries with the model. Each query takes one of the scan's shortcuts, if the table allows it. */
final class ModelTimeSeries {
    private static final List<String> ZONES = List.of("UTC", "America/St_Johns", "America/New_York", "Asia/Kathmandu");
    private static final List<String> SWITCHES = List.of("spark.varve.pushdown.enabled", "spark.varve.order.enabled");

    /** A function of {@code ts} in SQL, and the same in Java. */
    private record Bucket(String sql, Function<ZonedDateTime, Object> value) {}

    private static final List<Bucket> BUCKETS = List.of(
            new Bucket(
                    "date_format(ts, 'yyyy-MM-dd')", time -> time.toLocalDate().toString()),
            new Bucket(
                    "date_format(ts, 'yyyy-MM-dd HH:mm')",
                    time -> time.toLocalDateTime().toString().replace('T', ' ')),
            new Bucket("unix_date(to_date(ts))", time -> time.toLocalDate().toEpochDay()),
            new Bucket(
                    "unix_seconds(date_trunc('day', ts))",
                    time -> time.truncatedTo(ChronoUnit.DAYS).toEpochSecond()),
            new Bucket(
                    "unix_timestamp(ts + INTERVAL 1 DAY)",
                    time -> time.plusDays(1).toEpochSecond()),
            new Bucket("year(ts)", time -> (long) time.getYear()));

    private final ModelTest lake;
    private final Model model;
    private final ModelWrites writes;
    private final Random random;
    private ZoneId zone = ZoneOffset.UTC;

    ModelTimeSeries(ModelTest lake, Model model, ModelWrites writes) {
        this.lake = lake;
        this.model = model;
        this.writes = writes;
        random = model.random;
    }

    /** Runs one kind of query in a random time zone. One time in five, the shortcuts are off. */
    void check(int step) {
        List<Runnable> queries = List.of(
                this::topPerKey,
                this::backwards,
                this::timeFunction,
                this::subquery,
                this::timeBuckets,
                this::maxBy,
                this::descendingWindow);
        zone = ZoneId.of(model.pick(ZONES));
        Map<String, String> settings = new HashMap<>(Map.of("spark.sql.session.timeZone", zone.getId()));
        if (step % 5 == 0) {
            SWITCHES.forEach(key -> settings.put(key, "false"));
        }
        Map<String, String> before =
                settings.keySet().stream().collect(Collectors.toMap(key -> key, lake.spark.conf()::get));
        settings.forEach(lake.spark.conf()::set);
        writes.log.add("-- " + settings);
        queries.get(step % queries.size()).run();
        writes.log.remove(writes.log.size() - 1);
        before.forEach(lake.spark.conf()::set);
    }

    private Column ts() {
        return model.columns.get(Model.BEGIN);
    }

    private Column key() {
        return model.columns.get(3 + random.nextInt(2));
    }

    /** The rows (key, ts, id) that pass, by key. */
    private Collection<List<List<Object>>> byKey(Column key, Condition where) {
        return expected(model.state(), where, List.of(key, ts(), model.columns.get(Model.ID))).stream()
                .collect(Collectors.groupingBy(row -> row.subList(0, 1)))
                .values();
    }

    /** Which of some tied rows {@code row_number} takes is open, so it is checked by the times alone. */
    private void topPerKey() {
        Column key = key();
        Condition where = lake.anyOrNone();
        String function = model.pick(List.of("row_number", "rank", "dense_rank"));
        boolean descending = random.nextBoolean();
        boolean nullsFirst = random.nextBoolean();
        int limit = 1 + random.nextInt(4);
        Comparator<Object> values = descending ? Model.ORDER.reversed() : Model.ORDER;
        Comparator<Object> order = nullsFirst ? Comparator.nullsFirst(values) : Comparator.nullsLast(values);
        List<List<Object>> top = new ArrayList<>();
        for (List<List<Object>> group : byKey(key, where)) {
            List<Object> times =
                    group.stream().map(row -> row.get(1)).sorted(order).toList();
            List<Object> ranking =
                    function.equals("dense_rank") ? times.stream().distinct().toList() : times;
            for (int i = 0; i < times.size(); i++) {
                long rank = 1 + (function.equals("row_number") ? i : ranking.indexOf(times.get(i)));
                if (rank <= limit) {
                    top.add(Arrays.asList(group.get(0).get(0), times.get(i), rank));
                }
            }
        }
        String query =
                "SELECT * FROM (SELECT %1$s, ts, %2$s() OVER (PARTITION BY %1$s ORDER BY ts %3$s NULLS %4$s) AS place, id FROM t WHERE %5$s) WHERE place <= %6$d"
                        .formatted(
                                key.name(),
                                function,
                                descending ? "DESC" : "ASC",
                                nullsFirst ? "FIRST" : "LAST",
                                where.sql(),
                                limit);
        List<List<Object>> rows = lake.query(query);
        assertSameRows(query, rows.stream().map(row -> row.subList(0, 3)).toList(), top);
        assertThat(rows.stream().map(row -> Arrays.asList(row.get(0), row.get(1), row.get(3))))
                .as(query)
                .doesNotHaveDuplicates()
                .allMatch(byKey(key, where).stream().flatMap(List::stream).collect(Collectors.toSet())::contains);
    }

    private void maxBy() {
        Column key = key();
        Condition where = lake.anyOrNone();
        boolean latest = random.nextBoolean();
        Comparator<List<Object>> order = latest ? Model::compare : (a, b) -> Model.compare(b, a);
        String query = "SELECT %s, %s(id, struct(ts, id)) FROM t WHERE %s GROUP BY 1"
                .formatted(key.name(), latest ? "max_by" : "min_by", where.sql());
        assertSameRows(
                query,
                lake.query(query),
                byKey(key, where).stream()
                        .map(group -> Collections.max(group, order))
                        .map(row -> Arrays.asList(row.get(0), row.get(2)))
                        .toList());
    }

    private void descendingWindow() {
        Column key = key();
        String query = "SELECT id, count(*) OVER (PARTITION BY %s ORDER BY ts DESC) FROM t".formatted(key.name());
        assertSameRows(
                query,
                lake.query(query),
                byKey(key, Condition.TRUE).stream()
                        .flatMap(group -> group.stream()
                                .map(row -> List.<Object>of(
                                        row.get(2),
                                        group.stream()
                                                .filter(other -> Model.ORDER.compare(other.get(1), row.get(1)) >= 0)
                                                .count())))
                        .toList());
    }

    /** If the sort order has two columns, the first is often fixed to one value. */
    private void backwards() {
        List<Column> order = writes.order;
        boolean fixed = order.size() > 1 && !model.rows.isEmpty() && random.nextInt(3) > 0;
        Condition where = fixed
                ? model.equality(
                        order.get(0), model.pick(model.rows).get(order.get(0).key()))
                : lake.anyOrNone();
        List<Column> keys = order.subList(fixed ? 1 : 0, order.size());
        List<Column> columns = Stream.concat(keys.stream(), model.some(model.columns, 2).stream())
                .toList();
        int direction = fixed && random.nextBoolean() ? 1 : -1;
        String query = "SELECT " + Model.names(columns) + " FROM t WHERE " + where.sql() + " ORDER BY "
                + keys.stream()
                        .map(key -> key.name() + (direction < 0 ? " DESC" : ""))
                        .collect(Collectors.joining(", "));
        List<List<Object>> rows = lake.query(query);
        assertSameRows(query, rows, expected(model.state(), where, columns));
        assertThat(rows.stream().map(row -> row.subList(0, keys.size())).toList())
                .as(query)
                .isSortedAccordingTo((a, b) -> direction * Model.compare(a, b));
    }

    private Object bucketOf(Bucket bucket, Object seconds) {
        return seconds == null
                ? null
                : bucket.value.apply(Instant.ofEpochSecond((Long) seconds).atZone(zone));
    }

    private void timeFunction() {
        Bucket bucket = model.pick(BUCKETS);
        Object bound = bucketOf(bucket, Model.START + 7200 * random.nextLong(Model.SECONDS / 7200));
        String operator = model.pick(List.of("=", "<", "<=", ">", ">="));
        select(new Condition(
                bucket.sql + " " + operator + " " + (bound instanceof String ? "'" + bound + "'" : bound), row -> {
                    Object value = bucketOf(bucket, row.get(Model.BEGIN));
                    return value != null
                            && operator.contains(
                                    List.of("<", "=", ">").get(1 + Integer.signum(Model.ORDER.compare(value, bound))));
                }));
    }

    private void subquery() {
        Condition where = lake.anyOrNone();
        Column column = model.columns.get(1 + random.nextInt(4));
        List<Object> values = expected(model.state(), where, List.of(column)).stream()
                .map(row -> row.get(0))
                .filter(Objects::nonNull)
                .toList();
        String from = " FROM t WHERE " + where.sql() + ")";
        Object greatest = values.stream().max(Model.ORDER).orElse(null);
        select(
                column.type().equals("TIMESTAMP") && random.nextBoolean()
                        ? new Condition(
                                "ts >= (SELECT max(" + column.name() + ")" + from + " - INTERVAL 20 HOURS",
                                row -> row.get(Model.BEGIN) instanceof Long time
                                        && greatest instanceof Long last
                                        && time >= last - 20 * 3600)
                        : new Condition(
                                column.name() + " IN (SELECT " + column.name() + from,
                                row -> values.contains(row.get(column.key()))));
    }

    private void select(Condition where) {
        String query = "SELECT id FROM t WHERE " + where.sql();
        assertSameRows(query, lake.query(query), expected(model.state(), where, model.columns.subList(0, 1)));
    }

    private void timeBuckets() {
        Bucket bucket = model.pick(BUCKETS);
        Column column = key();
        Condition where = lake.anyOrNone();
        String query = "SELECT %s, count(*), count(%s), min(id), max(%2$s) FROM t WHERE %s GROUP BY 1"
                .formatted(bucket.sql, column.name(), where.sql());
        List<List<Object>> groups = new ArrayList<>();
        expected(model.state(), where, List.of(ts(), column, model.columns.get(Model.ID))).stream()
                .collect(Collectors.groupingBy(row -> Collections.singletonList(bucketOf(bucket, row.get(0)))))
                .forEach((key, rows) -> {
                    List<Object> values = rows.stream()
                            .map(row -> row.get(1))
                            .filter(Objects::nonNull)
                            .toList();
                    groups.add(Arrays.asList(
                            key.get(0),
                            (long) rows.size(),
                            (long) values.size(),
                            rows.stream()
                                    .map(row -> row.get(2))
                                    .min(Model.ORDER)
                                    .orElseThrow(),
                            values.stream().max(Model.ORDER).orElse(null)));
                });
        assertSameRows(query, lake.query(query), groups);
    }
}
