package dev.varve.it;

import dev.varve.spark.Procedures;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The process of {@link WideRowsTest}. It takes a scenario and the namespace's folder, and prints what it finds. */
final class WideRowsWorker {
    private static final int INSERT_ROWS = 4200;

    private final SparkSession spark;

    private WideRowsWorker(SparkSession spark) {
        this.spark = spark;
    }

    public static void main(String[] arguments) {
        WideRowsWorker worker = new WideRowsWorker(Worker.session(Path.of(arguments[1])));
        switch (arguments[0]) {
            case "updated" -> List.of(20_000, 5_000).forEach(worker::widenByUpdate);
            case "strings" -> worker.overlap(32, "concat(id, repeat(md5(string(id)), 160)) AS body");
            default ->
                worker.overlap(
                        4,
                        IntStream.range(0, 2000)
                                .mapToObj(i -> "id + " + i + " AS c" + i)
                                .collect(Collectors.joining(", ")));
        }
        System.exit(0);
    }

    private void widenByUpdate(int length) {
        spark.sql("CREATE OR REPLACE TABLE lake.t AS SELECT id, 'x' AS body FROM range(0, 140000, 1, 1)");
        spark.sql("UPDATE lake.t SET body = repeat('a', " + length + ") WHERE id % 10 <> 0");
        print("SELECT id, length(body) FROM lake.t LIMIT 2");
        print("SELECT sum(length(body)) FROM lake.t");
        call("maintain");
        print("SELECT count(*) FROM lake.t.files WHERE kind = 'overlay'");
        print("SELECT sum(length(body)) FROM lake.t");
        List<Row> faults = call("verify");
        System.out.println(faults.isEmpty() ? "no faults" : faults);
    }

    /** Each insert makes one fragment that spans all the time that the others do. */
    private void overlap(int inserts, String columns) {
        for (int i = 0; i < inserts; i++) {
            spark.sql((i == 0
                            ? "CREATE TABLE lake.t TBLPROPERTIES ('event-time-column' = 'ts') AS"
                            : "INSERT INTO lake.t")
                    + " SELECT id, timestamp_seconds(id) AS ts, " + columns + " FROM range(" + i + ", "
                    + inserts * INSERT_ROWS + ", " + inserts + ", 1)");
        }
        readInOrder();
        call("maintain");
        System.out.println(spark.sql("SELECT * FROM lake.t.fragments").count() < inserts ? "maintained" : "untouched");
        readInOrder();
    }

    /** Reads whole rows, and brings only their ids to the driver. */
    private void readInOrder() {
        List<Long> ids = spark.sql("SELECT * FROM lake.t ORDER BY ts")
                .queryExecution()
                .toRdd()
                .toJavaRDD()
                .map(row -> row.getLong(0))
                .collect();
        boolean inOrder = IntStream.range(0, ids.size()).allMatch(i -> ids.get(i) == i);
        System.out.println(ids.size() + (inOrder ? " rows in order" : " rows out of order"));
    }

    private List<Row> call(String procedure) {
        return Procedures.call(spark, procedure, Map.of("table", "lake.t")).collectAsList();
    }

    private void print(String query) {
        System.out.println(
                spark.sql(query).collectAsList().stream().map(Row::toString).collect(Collectors.joining(" ")));
    }
}
