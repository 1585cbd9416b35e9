package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's own statements for constraints. {@link ConstraintTest} covers how they are enforced. */
class ConstraintSyntaxTest extends LakeTest {
    private static final String BROKEN = "VARVE_CHECK_CONSTRAINT_VIOLATION";
    private static final String INVALID = "VARVE_INVALID_CONSTRAINT";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void constraintsAreDeclaredAddedShownAndDropped(boolean extension) {
        useExtension(extension);
        run(
                "CREATE TABLE t (id INT CHECK (id > 0), n INT, CONSTRAINT small CHECK (n < 10))",
                "ALTER TABLE t ADD CONSTRAINT even CHECK (n % 2 = 0)",
                "INSERT INTO t VALUES (1, 2)");
        assertRefused(() -> sql("INSERT INTO t VALUES (0, 2)"), BROKEN, "CHECK (id > 0)");
        assertRefused(() -> sql("UPDATE t SET n = 12"), BROKEN, "small");
        assertRefused(() -> sql("UPDATE t SET n = 3"), BROKEN, "even");
        assertThat(rows("DESCRIBE EXTENDED t")).anyMatch(row -> row.startsWith("small,CHECK (n < 10)"));
        assertRefused(() -> sql("ALTER TABLE t ADD CONSTRAINT Small CHECK (n < 5)"), INVALID, "already");
        assertRefused(() -> sql("ALTER TABLE t DROP CONSTRAINT odd"), INVALID, "even, small");

        run("ALTER TABLE t DROP CONSTRAINT IF EXISTS odd", "ALTER TABLE t DROP CONSTRAINT even", "UPDATE t SET n = 3");
        assertThatThrownBy(() -> sql("ALTER TABLE t ADD CONSTRAINT even CHECK (n % 2 = 0)"))
                .hasMessageContaining("CHECK_CONSTRAINT_VIOLATION");
        for (String replace : List.of("REPLACE", "CREATE OR REPLACE")) {
            run(replace + " TABLE t (n INT, CONSTRAINT large CHECK (n > 10))", "INSERT INTO t VALUES (11)");
            assertRefused(() -> sql("INSERT INTO t VALUES (1)"), BROKEN, "large");
        }
    }

    @Test
    void aConstraintThatVarveWouldNotKeepIsRefused() {
        sql("CREATE TABLE t (id INT NOT NULL)");
        for (String constraint : List.of(
                "PRIMARY KEY (id)", "UNIQUE (id)", "FOREIGN KEY (id) REFERENCES t (id)", "CHECK (id > 0) RELY")) {
            assertRefused(() -> sql("CREATE TABLE other (id INT, " + constraint + ")"), INVALID, "only CHECK");
            assertRefused(() -> sql("ALTER TABLE t ADD " + constraint), INVALID, "only CHECK");
        }
        assertThat(version()).isZero();
        assertThat(folder("other")).doesNotExist();
    }

    @Test
    void createTableLikeCopiesTheWholeDefinition() {
        Assumptions.assumeFalse(spark.version().startsWith("4.1"), "Spark 4.1 has LIKE only for its own catalog");
        run(
                "CREATE TABLE source (n INT, ts TIMESTAMP, CONSTRAINT small CHECK (n < 10)) PARTITIONED BY (days(ts))"
                        + " TBLPROPERTIES ('sort-order' = 'n', 'compression' = 'gzip')",
                "CREATE TABLE t LIKE source TBLPROPERTIES ('Compression' = 'snappy')");
        assertThat(rows("SHOW TBLPROPERTIES t"))
                .containsExactly("compression,snappy", "event-time-column,ts", "sort-order,n");
        assertThat(rows("DESCRIBE t")).contains("Part 0,days(ts),");
        assertRefused(() -> sql("INSERT INTO t VALUES (10, NULL)"), BROKEN, "small");
    }
}
