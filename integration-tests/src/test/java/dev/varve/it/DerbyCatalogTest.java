package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.spark.Procedures;
import java.io.File;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

class DerbyCatalogTest extends JdbcCatalogSuite {
    private static final String URI = "jdbc:derby:memory:catalog;create=true";

    @Override
    Map<String, String> database() {
        return Map.of("uri", URI);
    }

    @Override
    Connection connect() throws SQLException {
        return DriverManager.getConnection(URI);
    }

    /** The golden table was copied from a jdbc catalog after {@code CREATE TABLE t AS SELECT 1 AS id} and an insert of 2. */
    @Test
    void theGoldenTableOfCatalogCommitsIsReadAndTakenOver() throws IOException {
        FileUtils.copyDirectory(
                new File("src/test/resources/golden/catalog-commits"),
                outside("t").toFile());
        assertThat(rowsAt(outside("t"))).containsExactly("1", "2");
        assertRefused(() -> appendAt(outside("t"), 3), "VARVE_CATALOG_COMMITS");

        Procedures.call(
                spark,
                "register_table",
                Map.of("table", "folders.t", "location", outside("t").toString(), "force", true));
        appendAt(outside("t"), 3);

        assertThat(rows("TABLE folders.t")).containsExactly("1", "2", "3");
    }
}
