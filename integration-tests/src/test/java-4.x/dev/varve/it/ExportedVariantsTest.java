package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ExportedVariantsTest extends ExportingTest {
    @Test
    void aShreddedFileIsCopiedWholeAndAnUnshreddedOneIsUsedInPlace() {
        String rows = "SELECT id, parse_json('{\"a\": ' || id || '}') AS v FROM range(0, 40, 1, 1)";
        run(
                "CREATE TABLE t AS " + rows,
                "ALTER TABLE t SET TBLPROPERTIES ('shred-variants' = 'false')",
                "INSERT INTO t " + rows);
        assertThat(export("")).isEqualTo("1,1,0");
        run("UPDATE t SET v = parse_json('true') WHERE id = 3", "DELETE FROM t WHERE id = 4");
        export("");
        assertExported();
    }
}
