package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.it.Model.Column;
import dev.varve.it.Model.Condition;
import dev.varve.it.Model.State;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.functions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares a table with a model in memory under random operations and queries. For the long mode, set {@code
 * varve.model.seeds} and {@code varve.model.rounds}; {@code varve.model.first} picks the first seed.
 */
class ModelTest extends MaintenanceTestBase {
    private static final List<String> SWITCHES = List.of(
            "spark.varve.pushdown.enabled",
            "spark.varve.order.enabled",
            "spark.varve.narrowUpdates.enabled",
            "spark.sql.codegen.wholeStage",
            "spark.sql.adaptive.enabled");

    private final Map<Object, List<Object>> lineage = new HashMap<>();
    private Model model;
    private ModelWrites writes;

    /** Odd seeds keep their files on storage that counts as remote, so that pages are fetched ahead. */
    String scheme = "";

    @Override
    Map<String, String> storage() {
        return Map.of(WAREHOUSE_KEY, scheme + Sparks.WAREHOUSE);
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("varve.model.seeds", 4))
                .map(i -> i + Long.getLong("varve.model.first", 0));
    }

    /** Two seeds in four have a unique key and maintain themselves. Three in four run with everything on, as users do. The fourth draws new settings for each operation. */
    @ParameterizedTest
    @MethodSource("seeds")
    void theTableAgreesWithTheModel(long seed) {
        scheme = seed % 2 == 1 ? WatchedFiles.Far.PREFIX : "";
        configure(() -> true);
        model = new Model(seed * 7919 + 1);
        writes = new ModelWrites(this, model, seed % 4 == 1 || seed % 4 == 2);
        List<Runnable> queries = List.of(
                this::orderBy,
                this::topN,
                this::summaries,
                this::orderThenGroup,
                this::freeOrder,
                this::spans,
                this::join);
        ModelTimeSeries timeSeries = new ModelTimeSeries(this, model, writes);
        int step = (int) seed;
        try {
            for (int round = 0; round < Integer.getInteger("varve.model.rounds", 1); round++) {
                for (Runnable operation : writes.round()) {
                    if (seed % 4 == 3) {
                        configure(model.random::nextBoolean);
                    }
                    operation.run();
                    everyRowAndItsLineage();
                    writes.assigned.stream().limit(2).forEach(condition -> select("t", model.state(), condition));
                    timeSeries.check(step);
                    queries.get(step++ % queries.size()).run();
                }
            }
            writes.history.forEach(
                    (version, state) -> select("t VERSION AS OF " + version, state, model.condition(state, 2)));
            changeFeed();
            call("expire_snapshots('t', TIMESTAMP '2999-01-01')");
            everyRowAndItsLineage();
            assertThat(rows(call("verify('t')"))).isEmpty();
        } catch (AssertionError | Exception failure) {
            throw new AssertionError(
                    "Seed " + seed + " failed after\n" + String.join("\n", writes.log) + "\nwith "
                            + ExceptionUtils.getRootCauseMessage(failure),
                    failure);
        }
    }

    private void configure(BooleanSupplier on) {
        useExtension(on.getAsBoolean());
        useTinySplits();
        spark.conf().set("spark.sql.files.maxPartitionBytes", "12000");
        SWITCHES.forEach(key -> spark.conf().set(key, on.getAsBoolean()));
    }

    List<List<Object>> query(String query) {
        writes.log.add("-- " + query);
        List<List<Object>> rows = checked(sql(query));
        writes.log.remove(writes.log.size() - 1);
        return rows;
    }

    /** Runs a query, having checked row by row any order that its scans report. */
    private List<List<Object>> checked(Dataset<Row> query) {
        for (LogicalPlan leaf :
                ScalaCollections.list(query.queryExecution().optimizedPlan().collectLeaves())) {
            if (leaf instanceof DataSourceV2ScanRelation relation
                    && relation.scan() instanceof VarveScan scan
                    && scan.outputOrdering().length > 0) {
                List<String> names = List.of(scan.readSchema().fieldNames());
                List<Integer> keys = Arrays.stream(scan.outputOrdering())
                        .map(key ->
                                names.indexOf(key.expression().references()[0].fieldNames()[0]))
                        .toList();
                RowArrangement tasks = scan.spec().arrangement() instanceof RowArrangement.Reversed reversed
                        ? reversed.forward()
                        : scan.spec().arrangement();
                boolean global = tasks instanceof RowArrangement.Ranges;
                int direction = scan.outputOrdering()[0].direction() == SortDirection.ASCENDING ? 1 : -1;
                List<List<Object>> read = SparkLine.dataset(spark, relation)
                        .withColumn("task", functions.spark_partition_id())
                        .collectAsList()
                        .stream()
                        .map(Model::cells)
                        .map(row -> Stream.concat(
                                        Stream.of(global ? 0L : direction * (Long) row.get(names.size())),
                                        keys.stream().map(row::get))
                                .toList())
                        .toList();
                assertThat(read).as(scan.description()).isSortedAccordingTo((a, b) -> direction * Model.compare(a, b));
            }
        }
        return query.collectAsList().stream().map(Model::cells).toList();
    }

    static List<List<Object>> expected(State state, Condition where, List<Column> columns) {
        return state.rows().stream()
                .filter(where::holds)
                .map(row -> Model.cells(row, columns))
                .toList();
    }

    static void assertSameRows(Object what, List<List<Object>> actual, List<List<Object>> expected) {
        Map<List<Object>, Integer> surplus = new HashMap<>();
        actual.forEach(row -> surplus.merge(row, 1, Integer::sum));
        expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
        surplus.values().removeIf(count -> count == 0);
        assertThat(surplus).as("rows too many or too few in %s", what).isEmpty();
    }

    private void select(String table, State state, Condition where) {
        List<Column> columns = model.some(state.columns(), 4);
        String query = "SELECT " + Model.names(columns) + " FROM " + table + " WHERE " + where.sql();
        assertSameRows(query, query(query), expected(state, where, columns));
    }

    private void everyRowAndItsLineage() {
        List<List<Object>> rows = query("SELECT _row_id, _created_at_version, _insert_time, * FROM t");
        assertSameRows(
                "t",
                rows.stream().map(row -> row.subList(3, row.size())).toList(),
                expected(model.state(), Condition.TRUE, model.columns));
        rows.forEach(row ->
                assertThat(row.subList(0, 3)).isEqualTo(lineage.computeIfAbsent(row.get(3), id -> row.subList(0, 3))));
        assertThat(rows.stream().map(row -> row.get(0))).doesNotHaveDuplicates();
    }

    Condition anyOrNone() {
        return model.random.nextBoolean() ? Condition.TRUE : model.condition(model.state(), 1);
    }

    private void orderBy() {
        List<Column> keys = writes.order.subList(0, 1 + model.random.nextInt(writes.order.size()));
        List<Column> columns = Stream.concat(keys.stream(), model.some(model.columns, 2).stream())
                .toList();
        Condition where = anyOrNone();
        List<List<Object>> rows = query(
                "SELECT " + Model.names(columns) + " FROM t WHERE " + where.sql() + " ORDER BY " + Model.names(keys));
        assertSameRows(where, rows, expected(model.state(), where, columns));
        assertThat(rows.stream().map(row -> row.subList(0, keys.size())).toList())
                .isSortedAccordingTo(Model::compare);
    }

    private void topN() {
        Column key = model.random.nextBoolean() ? writes.order.get(0) : model.pick(model.columns);
        boolean descending = model.random.nextBoolean();
        boolean nullsFirst = model.random.nextBoolean();
        Comparator<Object> values = descending ? Model.ORDER.reversed() : Model.ORDER;
        Comparator<List<Object>> byKey = Comparator.comparing(
                row -> row.get(0), nullsFirst ? Comparator.nullsFirst(values) : Comparator.nullsLast(values));
        boolean ties = model.random.nextBoolean();
        Comparator<List<Object>> order = ties ? byKey : byKey.thenComparing(row -> row.get(1), Model.ORDER);
        Condition where = anyOrNone();
        int limit = 1 + model.random.nextInt(30);
        String query = "SELECT " + key.name() + " AS key, id FROM t WHERE " + where.sql() + " ORDER BY key"
                + (descending ? " DESC" : "") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST") + (ties ? "" : ", id")
                + " LIMIT " + limit;
        List<List<Object>> all = expected(model.state(), where, List.of(key, model.columns.get(Model.ID)));
        List<List<Object>> top = query(query);
        assertThat(top).as(query).doesNotHaveDuplicates().allMatch(all::contains);
        assertThat(top)
                .as(query)
                .usingElementComparator(order)
                .isEqualTo(all.stream().sorted(order).limit(limit).toList());
        assertThat(query("SELECT id FROM t WHERE " + where.sql() + " LIMIT " + limit))
                .hasSize(Math.min(limit, all.size()));
    }

    private void summaries() {
        Column column = model.pick(model.columns);
        Condition where = anyOrNone();
        List<List<Object>> rows = expected(model.state(), where, List.of(column));
        List<Object> values =
                rows.stream().map(row -> row.get(0)).filter(Objects::nonNull).toList();
        String query = "SELECT count(*), count(%1$s), min(%1$s), max(%1$s) FROM t WHERE ".formatted(column.name())
                + where.sql();
        assertThat(query(query).get(0))
                .as(query)
                .usingElementComparator(Model.ORDER)
                .containsExactly(
                        rows.size(),
                        values.size(),
                        values.stream().min(Model.ORDER).orElse(null),
                        values.stream().max(Model.ORDER).orElse(null));
    }

    /** A group that two tasks shared would be counted twice. */
    private void orderThenGroup() {
        Column key = writes.order.get(0);
        Map<List<Object>, Long> counts = expected(model.state(), Condition.TRUE, List.of(key)).stream()
                .collect(Collectors.groupingBy(row -> row, Collectors.counting()));
        List<List<Object>> groups = counts.entrySet().stream()
                .map(group -> Arrays.asList(group.getKey().get(0), group.getValue()))
                .toList();
        String from = model.random.nextBoolean() ? "t" : "(SELECT * FROM t ORDER BY " + Model.names(writes.order) + ")";
        assertSameRows(
                "groups",
                query("SELECT %1$s, size(collect_list(id)) FROM %2$s GROUP BY 1".formatted(key.name(), from)),
                groups);
        assertSameRows(
                "windows",
                query(
                        "SELECT DISTINCT %1$s, count(*) OVER (PARTITION BY %1$s ORDER BY ts ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM %2$s"
                                .formatted(key.name(), from)),
                groups);
    }

    /** The second projection drops the leading sort column. */
    private void freeOrder() {
        for (List<Column> columns : List.of(
                model.columns,
                model.columns.stream()
                        .filter(column -> !column.equals(writes.order.get(0)))
                        .toList())) {
            Dataset<Row> read = spark.read()
                    .option("ordered", model.random.nextBoolean())
                    .table("t")
                    .selectExpr(Model.names(columns).split(", "));
            assertSameRows("an ordered read", checked(read), expected(model.state(), Condition.TRUE, columns));
        }
    }

    private void spans() {
        long from = Model.START + model.random.nextLong(Model.SECONDS) / 3600 * 3600;
        long to = from + 3600L * (1 + model.random.nextInt(30));
        Condition overlaps = new Condition(
                "",
                row -> row.get(Model.BEGIN) instanceof Long begin
                        && begin < to
                        && (begin >= from || (row.get(Model.END) instanceof Long end && end >= from)));
        Dataset<Row> read = spark.read()
                .option("eventTimeFrom", Instant.ofEpochSecond(from).toString())
                .option("eventTimeTo", Instant.ofEpochSecond(to).toString())
                .table("t");
        assertSameRows(
                from + ".." + to,
                checked(read.sortWithinPartitions("ts")),
                expected(model.state(), overlaps, model.columns));
    }

    /** One join lets the small side filter the scan at run time, and the other may be served from partitions. */
    private void join() {
        Column key = writes.order.get(0);
        Condition small = new Condition("id % 29 = 3", row -> (Long) row.get(Model.ID) % 29 == 3);
        List<List<Object>> pairs = model.rows.stream()
                .flatMap(a -> model.rows.stream()
                        .filter(small::holds)
                        .filter(b ->
                                a.get(key.key()) != null && a.get(key.key()).equals(b.get(key.key())))
                        .map(b -> List.of(a.get(Model.ID), b.get(Model.ID))))
                .toList();
        for (String hint : List.of("BROADCAST", "MERGE")) {
            assertSameRows(
                    hint,
                    query("SELECT /*+ " + hint + "(b) */ a.id, b.id FROM t a JOIN t b USING (" + key.name()
                            + ") WHERE b." + small.sql() + " AND b.id >= 0"),
                    pairs);
        }
    }

    /** Each commit's changes lead from the version before it to its own, so a replay from any version gives every later one. */
    private void changeFeed() {
        Map<Object, List<List<Object>>> changes = query("SELECT _commit_version, _change_type, "
                        + Model.names(model.columns) + " FROM " + namespace + ".t.changes")
                .stream()
                .collect(Collectors.groupingBy(row -> row.get(0)));
        List<List<Object>> replayed = new ArrayList<>();
        writes.history.forEach((version, state) -> {
            for (List<Object> change : changes.getOrDefault(version, List.of()).stream()
                    .sorted(Comparator.comparing(ModelTest::adds))
                    .toList()) {
                List<Object> row = change.subList(2, change.size());
                assertThat(adds(change) ? replayed.add(row) : replayed.remove(row))
                        .as("the old row of %s exists", change)
                        .isTrue();
            }
            assertSameRows(
                    "the replay of version " + version, replayed, expected(state, Condition.TRUE, model.columns));
        });
    }

    private static boolean adds(List<Object> change) {
        return List.of("insert", "update_postimage").contains(change.get(1));
    }
}
