package dev.varve.it;

import dev.varve.internal.spark.catalyst.SparkVersions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Every way of naming a table, every option and every statement, and what each combination must do.
 *
 * <p>The table has the rows 1 and 2 on 1 March (version 1) and 3 and 4 on 2 March (version 2), all with {@code n} = 0.
 * The branch {@code b} also has row 5, on 1 March (snapshot 4), and the tag {@code g} holds snapshot 1.
 */
final class Grid {
    static final List<Integer> MAIN = List.of(1, 2, 3, 4);
    static final List<Integer> BRANCH = List.of(1, 2, 3, 4, 5);

    /** Row 9, on 2 March. Statements that add a row add this one. */
    static final String NEW_ROW =
            "SELECT 9 AS id, TIMESTAMP '2026-03-02 10:00:00' AS ts, TIMESTAMP '2026-03-12 10:00:00' AS arrived, 7 AS n";

    private Grid() {}

    /** Statements that take the same options. Their order is that of the letters in {@link Option#outcomes}. */
    enum Family {
        QUERY,
        CHANGES,
        STREAM,
        APPEND,
        OVERWRITE,
        SINK,
        UPDATE_OR_DELETE,
        MERGE
    }

    enum Statement {
        SELECT(Family.QUERY, "SELECT id FROM %s"),
        COUNT(Family.QUERY, "SELECT count(*) FROM %s"),
        INSERT(Family.APPEND, "INSERT INTO %s " + NEW_ROW),
        INSERT_OVERWRITE(Family.OVERWRITE, "INSERT OVERWRITE %s " + NEW_ROW),
        UPDATE(Family.UPDATE_OR_DELETE, "UPDATE %s SET n = 7"),
        DELETE_ROWS(Family.UPDATE_OR_DELETE, "DELETE FROM %s WHERE id IN (1, 3, 5)"),
        DELETE_FRAGMENTS(Family.UPDATE_OR_DELETE, "DELETE FROM %s WHERE ts >= TIMESTAMP '2026-03-01 00:00:00'"),
        DELETE_ALL(Family.UPDATE_OR_DELETE, "DELETE FROM %s"),
        TRUNCATE(Family.UPDATE_OR_DELETE, "TRUNCATE TABLE %s"),
        MERGE(
                Family.MERGE,
                "MERGE INTO %s USING (SELECT id AS key FROM range(6)) s ON id = key WHEN MATCHED THEN UPDATE SET n = 7"),
        MERGE_THAT_ONLY_INSERTS(
                Family.APPEND, "MERGE INTO %s USING (" + NEW_ROW + ") s ON s.id < 0 WHEN NOT MATCHED THEN INSERT *"),
        LOAD(Family.QUERY, null),
        LOAD_CHANGES(Family.CHANGES, null),
        READ_STREAM(Family.STREAM, null),
        SAVE_APPEND(Family.APPEND, null),
        SAVE_OVERWRITE(Family.OVERWRITE, null),
        WRITE_STREAM(Family.SINK, null);

        final Family family;
        /** Null for a call of the DataFrame API. */
        final String sql;

        Statement(Family family, String sql) {
            this.family = family;
            this.sql = sql;
        }
    }

    enum Naming {
        CATALOG_NAME,
        PATH,
        CATALOG_NAME_AS_PATH,
        VIEW_OF_CATALOG_NAME,
        VIEW_OF_PATH,
        WITH_CLAUSE,
        STORED_OPTIONS;

        /** Whether this line of Spark has a way to write the statement so. */
        boolean takes(Statement statement) {
            boolean isSql = statement.sql != null;
            boolean readsOrDeletes = isSql
                    && (statement.family == Family.QUERY || statement.name().startsWith("DELETE"));
            return switch (this) {
                case CATALOG_NAME, PATH, CATALOG_NAME_AS_PATH -> !isSql;
                case VIEW_OF_CATALOG_NAME ->
                    readsOrDeletes || statement == Statement.INSERT || statement == Statement.INSERT_OVERWRITE;
                case VIEW_OF_PATH -> readsOrDeletes;
                case WITH_CLAUSE ->
                    isSql
                            && TestLine.SPARK_4
                            && switch (statement) {
                                case SELECT, COUNT, INSERT, INSERT_OVERWRITE -> true;
                                case TRUNCATE -> false;
                                default -> SparkVersions.isAtLeast("4.3");
                            };
                case STORED_OPTIONS -> TestLine.SPARK_4 && statement != Statement.LOAD_CHANGES;
            };
        }
    }

    /**
     * Some options, and what they mean.
     *
     * @param outcomes a letter for each {@link Family}: the option is Honoured, is Ignored because it says nothing of such a
     *     statement's rows, is Refused, or is Either honoured or refused, depending on the naming
     * @param rows the ids that it selects, or that it lets an overwrite replace
     */
    record Option(Map<String, String> values, String outcomes, List<Integer> rows) {
        char outcome(Statement statement) {
            return outcomes.charAt(statement.family.ordinal());
        }

        /** The option in the form {@code 'name' = 'value', ...}. */
        String sql() {
            return values.entrySet().stream()
                    .map(each -> "'" + each.getKey() + "' = '" + each.getValue() + "'")
                    .collect(Collectors.joining(", "));
        }
    }

    /** {@code versionOne} is a moment after version 1 was committed and before version 2 was. */
    static List<Option> options(Instant versionOne) {
        List<Integer> firstDay = List.of(1, 2);
        List<Integer> secondDay = List.of(3, 4);
        return List.of(
                new Option(Map.of("branch", "b"), "HHHHHHHH", BRANCH),
                new Option(Map.of("eventTimeTo", "2026-03-01 12:00"), "HHHRRRHH", List.of(1)),
                new Option(Map.of("eventTimeFrom", "2026-03-02"), "HHHRRRHH", secondDay),
                new Option(Map.of("insertTimeFrom", "2026-03-11 12:00"), "HHHRRRHH", List.of(2, 3, 4)),
                new Option(Map.of("insertTimeTo", "2026-03-12"), "HHHRRRHH", firstDay),
                new Option(Map.of("window", "2026-03-02"), "HHHRHRHH", secondDay),
                new Option(
                        Map.of("lookback", "1", "lookbackOffset", "2", "lookbackFrom", "2026-03-03"),
                        "HHHRRRHH",
                        firstDay),
                new Option(Map.of("versionAsOf", "1"), "HHRRRRRR", firstDay),
                new Option(Map.of("tag", "g"), "HHRRRRRR", firstDay),
                new Option(Map.of("snapshot-id", "4"), "HHRRRRRR", BRANCH),
                new Option(Map.of("timestampAsOf", versionOne.toString()), "HHRRRRRR", firstDay),
                new Option(Map.of("as-of-timestamp", Long.toString(versionOne.toEpochMilli())), "HHRRRRRR", firstDay),
                new Option(Map.of("ordered", "true"), "HRRIIIII", MAIN),
                new Option(Map.of("readChangeFeed", "true"), "EHEEEERR", MAIN),
                new Option(Map.of("startingVersion", "2"), "RHHIIIRR", secondDay),
                new Option(Map.of("endingVersion", "1"), "RHRIIIRR", firstDay),
                new Option(Map.of("insertsOnly", "true"), "RHHIIIRR", MAIN),
                new Option(Map.of("maxFilesPerTrigger", "9", "maxBytesPerTrigger", "1g"), "IIHIIIII", MAIN),
                new Option(Map.of("withEventTimeOrder", "true"), "RRHIIIRR", MAIN),
                new Option(Map.of("replaceWhere", "id > 3"), "IIIRHRRR", List.of(4)),
                new Option(Map.of("partitionOverwriteMode", "dynamic"), "IIIIHIII", secondDay),
                new Option(Map.of("sourceDataHash", "h"), "IIIRHRRR", MAIN),
                new Option(Map.of("mergeSchema", "true"), "IIIHHHIR", MAIN),
                new Option(Map.of("overwriteSchema", "true"), "IIIIEIII", MAIN),
                new Option(Map.of("userMetadata", "note"), "IIIIIIII", MAIN),
                // Version 2 was written under this transaction, so to honour it is to change nothing.
                new Option(Map.of("txnAppId", "job", "txnVersion", "1"), "IIIHHRHH", MAIN));
    }

    /** What a statement that reads must return: ids, or their count. */
    static List<String> answer(Statement statement, Option option) {
        List<Integer> rows = option.outcome(statement) == 'I' ? MAIN : option.rows();
        return statement == Statement.COUNT
                ? List.of(Integer.toString(rows.size()))
                : rows.stream().map(String::valueOf).toList();
    }

    /** The rows of both branches, as {@code branch,id,n}, after a statement that writes. */
    static List<String> rowsAfter(Statement statement, Option option) {
        Map<String, Map<Integer, Integer>> branches = new TreeMap<>();
        MAIN.forEach(
                id -> branches.computeIfAbsent("main", name -> new TreeMap<>()).put(id, 0));
        BRANCH.forEach(
                id -> branches.computeIfAbsent("b", name -> new TreeMap<>()).put(id, 0));
        Map<Integer, Integer> target = branches.get(option.values().getOrDefault("branch", "main"));
        List<Integer> selected = option.outcome(statement) == 'I' ? MAIN : option.rows();
        if (!option.values().containsKey("txnAppId")) {
            switch (statement) {
                case UPDATE, MERGE -> selected.forEach(id -> target.put(id, 7));
                case DELETE_ROWS -> selected.stream().filter(id -> id % 2 == 1).forEach(target::remove);
                case DELETE_FRAGMENTS, DELETE_ALL, TRUNCATE, INSERT_OVERWRITE, SAVE_OVERWRITE ->
                    selected.forEach(target::remove);
                default -> {}
            }
            if (List.of(Family.APPEND, Family.OVERWRITE, Family.SINK).contains(statement.family)) {
                target.put(9, 7);
            }
        }
        return branches.entrySet().stream()
                .flatMap(branch -> branch.getValue().entrySet().stream()
                        .map(row -> branch.getKey() + "," + row.getKey() + "," + row.getValue()))
                .sorted()
                .toList();
    }
}
