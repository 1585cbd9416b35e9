package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

/** One statement that names a table several times, each time with options of its own. */
class MentionsTest extends TwoDaysTest {
    private static final String FIRST_DAY = " WITH ('eventTimeTo' = '2026-03-02')";

    @Test
    void eachMentionKeepsItsOptions() {
        createTable(true);
        spark.read().option("eventTimeTo", "2026-03-02").table("t").createOrReplaceTempView("first_day");
        sql("CREATE TEMP VIEW second_day AS SELECT * FROM t WITH ('eventTimeFrom' = '2026-03-02')");

        for (String first : List.of(
                "t" + FIRST_DAY,
                "first_day",
                "t VERSION AS OF 1" + FIRST_DAY,
                "IDENTIFIER('t')" + FIRST_DAY,
                "t TIMESTAMP AS OF current_timestamp()" + FIRST_DAY)) {
            assertThat(rows("SELECT id FROM " + first
                            + " UNION ALL SELECT id FROM second_day UNION ALL SELECT -id FROM "
                            + first.replace(FIRST_DAY, "").replace("first_day", "t")))
                    .as(first)
                    .containsExactly("-1", "-2", "1", "2");
        }
        assertThat(rows("WITH c AS (SELECT id FROM t" + FIRST_DAY + ") SELECT id FROM t WHERE id NOT IN (TABLE c)"))
                .containsExactly("2");
    }

    @Test
    void aWriteAndWhatItReadsKeepTheirOptions() {
        createTable(true);
        spark.read().option("branch", "b").table("t").createOrReplaceTempView("staged");

        sql("INSERT OVERWRITE t WITH ('branch' = 'b') SELECT id + 10, ts FROM t WHERE id = 1");
        assertThat(List.of(ids("t"), ids("staged"))).containsExactly(List.of("1", "2"), List.of("11"));
        sql("DELETE FROM t WHERE id IN (SELECT id FROM t" + FIRST_DAY + ")");
        sql("INSERT INTO t SELECT * FROM staged");
        assertThat(List.of(ids("t"), ids("staged"))).containsExactly(List.of("11", "2"), List.of("11"));
        sql("DELETE FROM t WHERE id IN (SELECT id FROM staged)");
        assertThat(List.of(ids("t"), ids("staged"))).containsExactly(List.of("2"), List.of("11"));
    }

    @Test
    void optionsGivenToAViewAreRefusedSinceSparkDropsThem() {
        createTable(true);
        spark.table("t").createOrReplaceTempView("v");

        assertRefused(() -> ids("v" + FIRST_DAY), "VARVE_UNSUPPORTED_OPTION", "eventTimeTo", "view");
        assertRefused(
                () -> spark.read().option("branch", "b").table("v"), "VARVE_UNSUPPORTED_OPTION", "branch", "view");
        assertRefused(() -> insert("v WITH ('branch' = 'b')", 3), "VARVE_UNSUPPORTED_OPTION", "branch", "view");
    }

    @Test
    void theSpellingsThatTheManualGivesAreSafeWithoutTheExtension() {
        createTable(false);

        sql("INSERT OVERWRITE " + name() + ".branch_b SELECT id + 10, ts FROM t WHERE id = 1");
        sql("DELETE FROM t WHERE id IN (SELECT id FROM t WHERE ts < '2026-03-02')");

        assertThat(List.of(ids("t"), ids(name() + ".branch_b"))).containsExactly(List.of("2"), List.of("11"));
    }

    @Test
    void optionsGivenToACommonTableExpressionAreRefusedSinceSparkDropsThem() {
        createTable(true);
        String with = "WITH c AS (SELECT * FROM t) SELECT id FROM c";

        assertRefused(() -> rows(with + FIRST_DAY), "VARVE_UNSUPPORTED_OPTION", "eventTimeTo");
        assertRefused(
                () -> rows("SELECT * FROM (" + with + " WITH ('branch' = 'b') AS x)"),
                "VARVE_UNSUPPORTED_OPTION",
                "branch");
        assertThat(rows("WITH c AS (SELECT * FROM t" + FIRST_DAY + ") SELECT id FROM c without"))
                .containsExactly("1");
    }
}
