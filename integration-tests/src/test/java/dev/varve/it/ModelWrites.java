package dev.varve.it;

import dev.varve.it.Model.Column;
import dev.varve.it.Model.Condition;
import dev.varve.it.Model.State;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.commons.collections4.ListUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Applies random operations to a table and to its model alike. */
final class ModelWrites {
    /** By version, what the table held. */
    final NavigableMap<Long, State> history = new TreeMap<>();
    /** The cells that the last operation assigned. */
    final List<Condition> assigned = new ArrayList<>();

    final List<String> log = new ArrayList<>();
    List<Column> order;

    private final ModelTest lake;
    private final Model model;
    private final Random random;
    private final boolean keyed;
    private int nextKey = 100;
    private String partitioning;

    ModelWrites(ModelTest lake, Model model, boolean keyed) {
        this.keyed = keyed;
        this.lake = lake;
        this.model = model;
        random = model.random;
        order = randomOrder();
        partitioning = randomPartitioning();
        sql("CREATE TABLE t ("
                + model.columns.stream()
                        .map(column -> column.name() + " " + column.type())
                        .collect(Collectors.joining(", "))
                + ") "
                + (partitioning.isEmpty() ? "" : "PARTITIONED BY (" + partitioning + ")") + " TBLPROPERTIES ("
                + LakeTest.TINY + (keyed ? ", 'unique-key' = 'id, ts, k, d', 'auto-maintain' = 'true'" : "")
                + ", 'allow-window' = 'true', 'event-time-column' = 'ts', 'event-end-time-column' = 'te', 'bloom-filter-columns' = 'd, k', 'search-columns' = 'k', 'sort-order' = '"
                + Model.names(order) + "')");
        record();
        append();
        record();
    }

    /** One of each kind of operation, and more of the common ones, in random order. */
    List<Runnable> round() {
        List<Runnable> operations = new ArrayList<>(List.of(
                this::append,
                this::append,
                this::append,
                this::update,
                this::update,
                this::update,
                this::backfill,
                this::delete,
                this::merge,
                this::merge,
                this::overwrite,
                this::replacePartitions,
                this::publishBranch,
                this::addFiles,
                this::alterColumns,
                this::alterColumns,
                this::alterLayout,
                this::maintain,
                this::upsert,
                this::upsert,
                this::raceCompaction,
                this::rollback));
        Collections.shuffle(operations, random);
        return operations.stream()
                .<Runnable>map(operation -> () -> {
                    assigned.clear();
                    operation.run();
                    record();
                })
                .toList();
    }

    private void record() {
        State state = model.state();
        LongStream.rangeClosed(history.isEmpty() ? 0 : history.lastKey() + 1, lake.version())
                .forEach(version -> history.put(version, state));
    }

    private void sql(String statement) {
        log.add(
                statement.length() > 400
                        ? statement.substring(0, 100) + "..." + statement.substring(statement.length() - 300)
                        : statement);
        lake.sql(statement);
    }

    private void call(String procedure) {
        log.add(procedure);
        lake.call(procedure);
    }

    private void append() {
        List<Map<Integer, Object>> rows = model.newRows(10 + random.nextInt(90));
        sql("INSERT INTO t " + model.values(rows));
        model.rows.addAll(rows);
    }

    private void update() {
        Condition where = model.condition(model.state(), 1);
        int sparse = 2 + random.nextInt(6);
        Map<Column, Object> values = assignments();
        sql("UPDATE t SET " + set(values) + " WHERE id % " + sparse + " = 0 AND (" + where.sql() + " OR id % 4 = 0)");
        model.rows.stream()
                .filter(row -> (Long) row.get(Model.ID) % sparse == 0
                        && (where.holds(row) || (Long) row.get(Model.ID) % 4 == 0))
                .toList()
                .forEach(row -> assign(row, values));
    }

    /** Gives rows values that differ from each other, in every row or in every other one. */
    private void backfill() {
        Column column = model.pick(model.columns.stream()
                .skip(4)
                .filter(each -> each.type().endsWith("INT"))
                .toList());
        int every = 1 + random.nextInt(2);
        sql("UPDATE t SET " + column.name() + " = 500 + id WHERE id % " + every + " = 0");
        model.rows.stream()
                .filter(row -> (Long) row.get(Model.ID) % every == 0)
                .forEach(row -> row.put(column.key(), 500 + (Long) row.get(Model.ID)));
        model.rows.stream()
                .skip(model.rows.size() / 2)
                .limit(2)
                .forEach(row -> assigned.add(model.equality(column, row.get(column.key()))));
    }

    private void delete() {
        Condition where = model.condition(model.state(), 1);
        sql("DELETE FROM t WHERE " + where.sql());
        model.rows.removeIf(where::holds);
    }

    private void merge() {
        List<Map<Integer, Object>> source = model.newRows(30);
        Map<Object, Map<Integer, Object>> matches = new HashMap<>();
        List<Map<Integer, Object>> targets = model.rows.isEmpty() ? List.of() : model.some(model.rows, 25);
        for (int i = 0; i < targets.size(); i++) {
            Column kept = model.pick(model.columns);
            Object fresh = source.get(i).get(kept.key());
            source.get(i).putAll(targets.get(i));
            source.get(i).put(kept.key(), fresh);
            source.get(i).put(Model.ID, targets.get(i).get(Model.ID));
            matches.put(targets.get(i).get(Model.ID), source.get(i));
        }
        Map<Column, Object> first = assignments();
        Map<Column, Object> unmatched = assignments();
        Column copied = model.pick(model.columns.subList(3, model.columns.size()));
        boolean star = random.nextBoolean();
        sql("MERGE INTO t USING (" + model.values(source)
                + ") s ON t.id = s.id WHEN MATCHED AND s.id % 4 = 0 THEN UPDATE SET " + set(first)
                + " WHEN MATCHED AND s.id % 4 = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET "
                + (star ? "*" : copied.name() + " = s." + copied.name())
                + " WHEN NOT MATCHED THEN INSERT * WHEN NOT MATCHED BY SOURCE AND t.id % 9 = 0 THEN UPDATE SET "
                + set(unmatched));
        for (Map<Integer, Object> row : List.copyOf(model.rows)) {
            long id = (Long) row.get(Model.ID);
            Map<Integer, Object> match = matches.get(id);
            if (match == null) {
                assign(row, id % 9 == 0 ? unmatched : Map.of());
            } else if (id % 4 == 0) {
                assign(row, first);
            } else if (id % 4 == 1) {
                model.rows.remove(row);
            } else {
                (star ? model.columns : List.of(copied))
                        .forEach(column -> row.put(column.key(), match.get(column.key())));
            }
        }
        model.rows.addAll(source.subList(targets.size(), source.size()));
    }

    /** Sends some rows again, a few of them changed: by INSERT if the table has a key, and otherwise by a MERGE on the time. */
    private void upsert() {
        List<Map<Integer, Object>> source = new ArrayList<>(model.newRows(10));
        List<Map<Integer, Object>> fresh = List.copyOf(source);
        for (Map<Integer, Object> stored :
                model.rows.isEmpty() ? List.<Map<Integer, Object>>of() : model.some(model.rows, 30)) {
            Column changed = model.pick(model.columns);
            if (!List.of(Model.ID, Model.BEGIN, 3, 4).contains(changed.key())) {
                stored.put(changed.key(), model.value(changed));
            }
            source.add(stored);
        }
        if (keyed) {
            sql("INSERT INTO t " + model.values(ListUtils.union(source, model.some(source, 5))));
        } else {
            sql(
                    "MERGE INTO t USING (" + model.values(source)
                            + ") s ON t.id = s.id AND t.ts <=> s.ts AND t.d <=> s.d WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *");
        }
        model.rows.addAll(fresh);
    }

    /** A compaction and a statement overlap, and either commits first. */
    private void raceCompaction() {
        Runnable statement = model.pick(List.of(this::update, this::backfill, this::delete, this::merge));
        Runnable compaction = () -> call("rewrite_data_files(table => 't', force => true)");
        List<Runnable> both = new ArrayList<>(List.of(statement, compaction));
        Collections.shuffle(both, random);
        log.add("the next two race");
        Runnable rival = () -> {
            both.get(1).run();
            record();
        };
        if (!lake.mayRace(both.get(0), "metadata", rival)) {
            record();
            rival.run();
        }
    }

    private void overwrite() {
        Condition where = model.condition(model.state(), 1);
        List<Map<Integer, Object>> rows = model.newRows(60);
        log.add("replaceWhere " + where.sql());
        lake.sql(model.values(rows))
                .where(where.sql())
                .write()
                .format("varve")
                .mode("overwrite")
                .option("replaceWhere", where.sql())
                .save(lake.scheme + lake.folder("t"));
        model.rows.removeIf(where::holds);
        rows.stream().filter(where::holds).forEach(model.rows::add);
    }

    /** By a window where the table has days, and by a dynamic overwrite where it has a plain partition column. */
    private void replacePartitions() {
        List<Map<Integer, Object>> rows = model.newRows(60);
        Dataset<Row> write = lake.sql(model.values(rows));
        if (partitioning.startsWith("days")) {
            long day = Model.FIRST_DAY + random.nextInt(3);
            java.util.function.Predicate<Map<Integer, Object>> inside = row ->
                    row.get(Model.BEGIN) instanceof Long time && time >= day * 86_400 && time < (day + 2) * 86_400;
            String window = LocalDate.ofEpochDay(day) + ".." + LocalDate.ofEpochDay(day + 1);
            log.add("window " + window);
            write.where("floor(unix_seconds(ts) / 86400) - " + day + " IN (0, 1)")
                    .write()
                    .format("varve")
                    .mode("overwrite")
                    .option("window", window)
                    .save(lake.scheme + lake.folder("t"));
            model.rows.removeIf(inside);
            rows.stream().filter(inside).forEach(model.rows::add);
        } else if (partitioning.equals("k")) {
            log.add("dynamic overwrite");
            List<Map<Integer, Object>> few = rows.subList(0, 3);
            lake.sql(model.values(few))
                    .write()
                    .format("varve")
                    .mode("overwrite")
                    .option("partitionOverwriteMode", "dynamic")
                    .save(lake.scheme + lake.folder("t"));
            model.rows.removeIf(row -> few.stream().anyMatch(other -> Objects.equals(other.get(3), row.get(3))));
            model.rows.addAll(few);
        }
    }

    private void publishBranch() {
        List<Map<Integer, Object>> rows = model.newRows(20);
        String branch = lake.namespace + ".t.branch_next";
        call("create_branch('t', 'next')");
        sql("INSERT INTO " + branch + " " + model.values(rows));
        sql("DELETE FROM " + branch + " WHERE id % 13 = 0");
        record();
        call("fast_forward('t', 'main', 'next')");
        call("delete_branch('t', 'next')");
        model.rows.addAll(rows);
        model.rows.removeIf(row -> (Long) row.get(Model.ID) % 13 == 0);
    }

    /** The rows lie in one partition of any spec, so the file stays in place. */
    private void addFiles() {
        List<Map<Integer, Object>> rows = model.newRows(40);
        long day = Model.START + 86_400L * random.nextInt(4);
        for (Map<Integer, Object> row : rows) {
            row.put(Model.BEGIN, day + (Long) Objects.requireNonNullElse(row.get(Model.BEGIN), 0L) % 86_400);
            row.put(3, rows.get(0).get(3));
            row.put(4, rows.get(0).get(4));
        }
        String source = lake.scheme + lake.folder("_source" + nextKey++);
        lake.sql(model.values(rows))
                .coalesce(1)
                .write()
                .option("parquet.page.row.count.limit", 7)
                .option("parquet.page.size.row.check.min", 1)
                .parquet(source);
        call("add_files('t', '" + source + "')");
        model.rows.addAll(rows);
    }

    private void alterColumns() {
        int index = 5 + random.nextInt(model.columns.size() - 5);
        Column column = model.columns.get(index);
        int choice = random.nextInt(4);
        if (choice == 0) {
            model.columns.set(index, new Column(column.key(), "c" + nextKey++, column.type()));
            sql("ALTER TABLE t RENAME COLUMN " + column.name() + " TO "
                    + model.columns.get(index).name());
        } else if (choice == 1 && column.type().equals("INT")) {
            sql("ALTER TABLE t ALTER COLUMN " + column.name() + " TYPE BIGINT");
            model.columns.set(index, new Column(column.key(), column.name(), "BIGINT"));
        } else {
            if (choice == 2) {
                sql("ALTER TABLE t DROP COLUMN " + model.columns.remove(index).name());
                record();
            }
            Column added = new Column(
                    nextKey,
                    choice == 2 ? column.name() : "c" + nextKey,
                    model.pick(List.of("INT", "STRING", "DOUBLE")));
            nextKey++;
            sql("ALTER TABLE t ADD COLUMN " + added.name() + " " + added.type());
            model.columns.add(added);
        }
    }

    private void alterLayout() {
        if (random.nextBoolean()) {
            order = randomOrder();
            sql("ALTER TABLE t SET TBLPROPERTIES ('sort-order' = '" + Model.names(order) + "')");
        } else {
            partitioning = randomPartitioning();
            call("set_partitioning('t', '" + partitioning + "')");
        }
    }

    private void maintain() {
        call("maintain('t')");
        call("rewrite_data_files(table => 't', force => " + random.nextBoolean()
                + (random.nextBoolean() ? "" : ", where => 'd < 3'") + ")");
        if (random.nextBoolean()) {
            call(random.nextBoolean() ? "rewrite_manifests('t')" : "purge('t')");
        }
    }

    private void rollback() {
        long version = Math.max(1, history.lastKey() - random.nextInt(4));
        call("rollback_to_snapshot('t', "
                + lake.store("t").read(version).snapshot("main").orElseThrow().id() + ")");
        model.rows = history.get(version).rows().stream()
                .<Map<Integer, Object>>map(HashMap::new)
                .collect(Collectors.toList());
    }

    private List<Column> randomOrder() {
        return model.pick(List.of(List.of(1), List.of(1, 3), List.of(3, 1), List.of(4, 1), List.of(4, 3))).stream()
                .map(model.columns::get)
                .toList();
    }

    private String randomPartitioning() {
        return model.pick(List.of("", "days(ts)", "bucket(2, d)", "days(ts), bucket(2, d)", "k"));
    }

    /** Mostly of columns that leave a row in its place. */
    private Map<Column, Object> assignments() {
        Map<Column, Object> values = new LinkedHashMap<>();
        model.some(model.columns.subList(random.nextInt(3) == 0 ? 1 : 5, model.columns.size()), 2)
                .forEach(column -> values.put(column, model.value(column)));
        values.forEach((column, value) -> assigned.add(model.equality(column, value)));
        return values;
    }

    private static String set(Map<Column, Object> values) {
        return values.entrySet().stream()
                .map(each -> each.getKey().name() + " = " + each.getKey().literal(each.getValue()))
                .collect(Collectors.joining(", "));
    }

    private static void assign(Map<Integer, Object> row, Map<Column, Object> values) {
        values.forEach((column, value) -> row.put(column.key(), value));
    }
}
