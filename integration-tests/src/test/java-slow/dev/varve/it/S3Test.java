package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** The races, and a table's whole life, on an S3 server. */
class S3Test extends RemoteStorageTest {
    @Override
    Map<String, String> storage() {
        return S3.settings();
    }

    @Test
    void aRenameIsRefused() {
        sql("CREATE TABLE t AS SELECT 1 AS id");
        assertRefused(() -> sql("ALTER TABLE t RENAME TO other"), "VARVE_UNSUPPORTED_STATEMENT", "file by file");
        assertThat(rows("SELECT * FROM t")).containsExactly("1");
    }
}
