package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Conditions that only Spark can evaluate are tested before the other columns are decoded. */
class FilterFirstTest extends LakeTest {
    @BeforeEach
    void create() {
        spark.conf().set("spark.sql.ansi.enabled", true);
        sql("""
                CREATE TABLE t TBLPROPERTIES ('event-time-column' = 'ts', 'page-row-limit' = '500') AS
                SELECT id, timestamp_seconds(id) AS ts, id % 2 = 0 AS numeric, IF(id % 2 = 0, string(id), 'n/a') AS text,
                  map('k', string(id)) AS attrs, array(1, IF(id = 7, NULL, 0)) AS list, md5(string(id)) AS payload
                FROM range(0, 6000, 1, 1)""");
    }

    @Test
    void onlyTheRowsThatPassAreDecodedUnlessMostDo() {
        spark.udf().register("seventh", (UDF1<Long, Boolean>) id -> id == 7, DataTypes.BooleanType);
        for (String condition : List.of(
                "attrs['k'] = '7'",
                "seventh(id)",
                "exists(list, x -> x IS NULL)",
                "nullif(id + 1, 0) BETWEEN 8 AND 8")) {
            Executed run = Executed.of(sql("SELECT id, length(payload) FROM t WHERE " + condition));
            assertThat(run.rows()).as(condition).containsExactly("7,32");
            assertThat(run.metric("rowsDecoded")).as(condition).isEqualTo(1);
        }
        Executed most = Executed.of(sql("SELECT payload FROM t WHERE text RLIKE '^\\\\d'"));
        assertThat(most.rows()).hasSize(3000);
        assertThat(most.metric("rowsDecoded")).isEqualTo(6000);
    }

    @Test
    void aTopNCountsOnlyTheRowsThatPass() {
        Executed run = Executed.of(
                sql("SELECT id, length(payload) FROM t WHERE text RLIKE '4$' AND id > 5 ORDER BY ts DESC LIMIT 2"));
        assertThat(run.rows()).containsExactly("5994,32", "5984,32");
        assertThat(run.metric("rowsDecoded")).isEqualTo(2);
    }

    @Test
    void anErrorIsRaisedOnlyIfSparkWouldRaiseIt() {
        assertThat(rows("SELECT id, length(payload) FROM t WHERE numeric AND int(text) = 8"))
                .containsExactly("8,32");
        // Spark stops at the first row, but the reader tests many rows at once.
        assertThat(rows("SELECT id, length(payload) FROM t WHERE int(text) = 0 LIMIT 1"))
                .containsExactly("0,32");
        assertThatThrownBy(() -> rows("SELECT payload FROM t WHERE int(text) = 8 ORDER BY ts LIMIT 1"))
                .hasStackTraceContaining("CAST_INVALID_INPUT");
    }

    @Test
    void aGuardThatSparkCannotPushDownStaysAheadOfItsCast() {
        String guarded = "text RLIKE '^[0-9]+$' AND int(text) = 8";
        Executed run = Executed.of(sql("SELECT id, length(payload) FROM t WHERE " + guarded));
        assertThat(run.rows()).containsExactly("8,32");
        assertThat(run.metric("rowsDecoded")).isEqualTo(1);
        sql("DELETE FROM t WHERE " + guarded);
        assertThat(number("SELECT count(*) FROM t")).isEqualTo(5999);
    }

    @Test
    void scansUnderOneConditionShareTheirExchangeAndOthersDoNot() {
        spark.conf().set("spark.sql.adaptive.enabled", false);
        String part = "(SELECT max(payload) FROM t WHERE id %% 1000 = %d GROUP BY numeric)";
        Executed run =
                Executed.of(sql(String.join(" UNION ALL ", part.formatted(1), part.formatted(1), part.formatted(2))));
        assertThat(run.rows().stream().distinct()).hasSize(2);
        assertThat(run.nodes()).filteredOn(ReusedExchangeExec.class::isInstance).hasSize(1);
    }
}
