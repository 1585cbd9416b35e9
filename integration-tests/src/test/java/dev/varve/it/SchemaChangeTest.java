package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.SparkVersions;
import java.util.List;
import org.junit.jupiter.api.Test;

class SchemaChangeTest extends LakeTest {
    @Test
    void aColumnAddedUnderADroppedOnesNameStartsEmpty() {
        run(
                "CREATE TABLE t AS SELECT id, id AS c, named_struct('a', 1, 'b', 2) AS s FROM range(0, 2, 1, 1)",
                "UPDATE t SET c = 9, s.a = 9 WHERE id = 1",
                "ALTER TABLE t DROP COLUMNS (c, s.a)",
                "ALTER TABLE t ADD COLUMNS (c BIGINT, s.a INT)");

        assertThat(rows("SELECT * FROM t")).containsExactly("0,[2,null],null", "1,[2,null],null");
        assertThat(rows("SELECT id FROM t WHERE c = 9 OR s.a = 9")).isEmpty();
    }

    @Test
    void renamedAndMovedFieldsKeepTheirValues() {
        run(
                "CREATE TABLE t PARTITIONED BY (days(ts)) AS SELECT timestamp_seconds(5) AS ts, 1 AS a, 2 AS b, named_struct('x', 3, 'y', 4) AS s, array(named_struct('k', 5)) AS l",
                "ALTER TABLE t RENAME COLUMN a TO c",
                "ALTER TABLE t RENAME COLUMN b TO a",
                "ALTER TABLE t RENAME COLUMN s.x TO z",
                "ALTER TABLE t RENAME COLUMN l.element.k TO j",
                "ALTER TABLE t RENAME COLUMN ts TO at",
                "ALTER TABLE t ALTER COLUMN s.y FIRST",
                "ALTER TABLE t ALTER COLUMN c AFTER a",
                "ALTER TABLE t ALTER COLUMN c COMMENT 'was a'");

        assertThat(rows("SELECT a, c, s, l.j[0] FROM t WHERE a = 2 AND s.z = 3 AND at < '1971-01-01'"))
                .containsExactly("2,1,[4,3],5");
        assertThat(rows("SELECT s.z FROM t")).containsExactly("3");
        assertThat(rows("DESCRIBE t")).contains("c,int,was a", "Part 0,days(at),");
        assertThat(spark.table("t").columns()).containsExactly("at", "a", "c", "s", "l");
        assertThat(Executed.of(sql("SELECT * FROM t SORT BY at")).sorts()).isZero();
    }

    @Test
    void widenedColumnsReadOldFilesAndOverlays() {
        run(
                "CREATE TABLE t (id INT NOT NULL, b TINYINT, f FLOAT, d DECIMAL(5, 1), m MAP<INT, STRUCT<i: INT>>) PARTITIONED BY (bucket(2, id)) TBLPROPERTIES ('bloom-filter-columns' = 'b')",
                "INSERT INTO t SELECT id, id % 3, 0.5, 1.5, map(1, struct(7)) FROM range(60)",
                "UPDATE t SET b = -1, d = 2.5 WHERE id = 1",
                "ALTER TABLE t ALTER COLUMN id TYPE BIGINT",
                "ALTER TABLE t ALTER COLUMN b TYPE BIGINT",
                "ALTER TABLE t ALTER COLUMN f TYPE DOUBLE",
                "ALTER TABLE t ALTER COLUMN d TYPE DECIMAL(25, 3)",
                "ALTER TABLE t ALTER COLUMN m.value.i TYPE BIGINT",
                "ALTER TABLE t ALTER COLUMN id DROP NOT NULL",
                "INSERT INTO t VALUES (NULL, 5000000000, 0.1, 0.001, NULL)");

        assertThat(rows("SELECT id, b, f, d, m[1].i FROM t WHERE id = 1 OR d < 1"))
                .containsExactly("1,-1,0.5,2.500,7", "null,5000000000,0.1,0.001,null");
        assertThat(rows("SELECT count(*), sum(d) FROM t WHERE b IN (2, 4294967296) AND f = 0.5"))
                .containsExactly("20,30.000");
        assertThat(rows("SELECT min(d), max(f) FROM t")).containsExactly("0.001,0.5");
    }

    @Test
    void namesAreOpaque() {
        sql(
                "CREATE TABLE t (`a.b` INT, `c d/é` TIMESTAMP, `q``q` STRUCT<`x.y`: INT>) PARTITIONED BY (days(`c d/é`), bucket(2, `a.b`))"
                        + " TBLPROPERTIES ('sort-order' = '`a.b`', 'bloom-filter-columns' = '`a.b`')");
        run(
                "INSERT INTO t SELECT id, now(), struct(id) FROM range(3)",
                "MERGE INTO t USING (SELECT * FROM range(1, 4)) s ON `a.b` = id WHEN MATCHED THEN UPDATE SET `q``q`.`x.y` = 7"
                        + " WHEN NOT MATCHED THEN INSERT (`a.b`) VALUES (id)");

        assertThat(inOrder(sql("SELECT `a.b` FROM t WHERE `q``q`.`x.y` = 7 OR `a.b` = 3 ORDER BY `a.b`")))
                .containsExactly("1", "2", "3");
    }

    @Test
    void voidWidensToAnyTypeAtAnyDepth() throws Exception {
        sql(
                "CREATE TABLE t AS SELECT 1 AS id, NULL AS x, NULL AS y, named_struct('m', NULL) AS s, array(NULL, NULL) AS a, array() AS e, map(1, NULL) AS m, map() AS k");
        sql("INSERT INTO t SELECT 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL");

        for (String values : List.of(
                "3 AS id, 'k' AS x, array(1) AS y, named_struct('m', 2.5) AS s, array(named_struct('b', 1)) AS a, array('e') AS e, map(1, array(2)) AS m, map('k', 1) AS k",
                "4 AS id, NULL AS x, NULL AS y, named_struct('m', NULL) AS s, array(NULL) AS a, array() AS e, map(1, NULL) AS m, map() AS k")) {
            sql("SELECT " + values)
                    .write()
                    .format("varve")
                    .mode("append")
                    .option("mergeSchema", true)
                    .save(folder("t").toString());
        }

        String query = "SELECT id, x, to_json(struct(y, s, a, e, m, k)) FROM t";
        List<String> expected = List.of(
                "1,null,{\"s\":{},\"a\":[null,null],\"e\":[],\"m\":{\"1\":null},\"k\":{}}",
                "2,null,{}",
                "3,k,{\"y\":[1],\"s\":{\"m\":2.5},\"a\":[{\"b\":1}],\"e\":[\"e\"],\"m\":{\"1\":[2]},\"k\":{\"k\":1}}",
                "4,null,{\"s\":{},\"a\":[null],\"e\":[],\"m\":{\"1\":null},\"k\":{}}");
        assertThat(rows(query)).isEqualTo(expected);
        assertThat(rows("SELECT id FROM t WHERE x IS NULL AND s.m IS NULL")).containsExactly("1", "2", "4");
        assertThat(rows(call("verify('t')"))).isEmpty();
        call("rewrite_data_files('t')");
        assertThat(rows(query)).isEqualTo(expected);
    }

    @Test
    void alterColumnGivesAVoidColumnAType() {
        run(
                "CREATE TABLE t AS SELECT 1 AS id, NULL AS x, array(NULL) AS a",
                "ALTER TABLE t ALTER COLUMN x TYPE DATE",
                "ALTER TABLE t ALTER COLUMN a.element TYPE STRING",
                "INSERT INTO t VALUES (2, DATE '2026-03-01', array('k'))");

        assertThat(rows("SELECT id, x, size(a), a[0] FROM t")).containsExactly("1,null,1,null", "2,2026-03-01,1,k");
    }

    @Test
    void mergeSchemaAddsColumnsAndMatchesNamesInAnyCase() throws Exception {
        sql("CREATE TABLE t AS SELECT 1 AS id, named_struct('a', 1) AS s");

        sql("SELECT 2L AS ID, named_struct('A', 2, 'b', 3) AS S, 'x' AS extra")
                .write()
                .format("varve")
                .mode("append")
                .option("mergeSchema", true)
                .save(folder("t").toString());
        sql("SELECT 3 AS Id, true AS more" + spelledOut("NULL AS s, NULL AS extra"))
                .writeTo("t")
                .option("mergeSchema", "true")
                .append();
        sql("SELECT 4 AS id, 1.5D AS last" + spelledOut("NULL AS s, NULL AS extra, NULL AS more"))
                .write()
                .format("varve")
                .mode("append")
                .option("mergeSchema", true)
                .saveAsTable("t");
        if (!SparkVersions.isAtLeast("4.1")) {
            sql("ALTER TABLE t ADD COLUMN merged INT");
        }
        sql(
                "MERGE" + (SparkVersions.isAtLeast("4.1") ? " WITH SCHEMA EVOLUTION" : "")
                        + " INTO t USING (SELECT 1L AS id, 8 AS merged) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET merged = s.merged");

        assertThat(spark.table("t").schema().catalogString())
                .isEqualTo("struct<id:bigint,s:struct<a:int,b:int>,extra:string,more:boolean,last:double,merged:int>");
        assertThat(rows("SELECT * FROM t"))
                .containsExactly(
                        "1,[1,null],null,null,null,8",
                        "2,[2,3],x,null,null,null",
                        "3,null,null,true,null,null",
                        "4,null,null,null,1.5,null");
        assertThatThrownBy(
                        () -> sql("SELECT *, 1 AS unasked FROM t").writeTo("t").append())
                .hasMessageContaining("unasked");
    }

    @Test
    void columnsThatPlaceRowsCannotBeDropped() {
        sql(
                "CREATE TABLE t PARTITIONED BY (p) TBLPROPERTIES ('event-time-column' = 'ts', 'sort-order' = 'k') AS SELECT now() AS ts, 1 AS p, 2 AS k, now() AS other");

        assertRefused(() -> sql("ALTER TABLE t DROP COLUMN p"), "VARVE_INVALID_SCHEMA_CHANGE", "set_partitioning");
        assertRefused(() -> sql("ALTER TABLE t DROP COLUMN k"), "VARVE_INVALID_SCHEMA_CHANGE", "sort-order");
        assertRefused(
                () -> sql("ALTER TABLE t DROP COLUMN ts"),
                "VARVE_INVALID_SCHEMA_CHANGE",
                "time columns",
                "CREATE OR REPLACE");
        assertThatThrownBy(() -> sql("ALTER TABLE t SET TBLPROPERTIES ('event-time-column' = 'other')"))
                .isInstanceOf(VarveException.class)
                .hasMessageContaining("time");

        call("set_partitioning('t', '')");
        run("ALTER TABLE t DROP COLUMN p", "UPDATE t SET k = 3");
        assertThat(rows("SELECT k FROM t")).containsExactly("3");
    }
}
