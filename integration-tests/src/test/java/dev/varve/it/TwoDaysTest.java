package dev.varve.it;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Tests of a table {@code t} with id 1 on 1 March, id 2 on 2 March and a branch {@code b}. */
abstract class TwoDaysTest extends LakeTest {
    void createTable(boolean extension) {
        useExtension(extension);
        run(
                "CREATE TABLE t (id INT, ts TIMESTAMP) PARTITIONED BY (days(ts))",
                "INSERT INTO t VALUES (1, TIMESTAMP '2026-03-01 10:00:00'), (2, TIMESTAMP '2026-03-02 10:00:00')");
        call("create_branch('t', 'b')");
    }

    String name() {
        return "lake." + namespace + ".t";
    }

    void insert(String table, int id) {
        sql("INSERT INTO " + table + " VALUES (" + id + ", TIMESTAMP '2026-03-03 10:00:00')");
    }

    List<String> ids(String table) {
        return rows("SELECT id FROM " + table);
    }

    Dataset<Row> byPath() {
        return spark.read().format("varve").load(folder("t").toString());
    }
}
