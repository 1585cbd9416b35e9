package dev.varve.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FolderCatalogTest extends CatalogSuite {
    @Override
    boolean namesAreFolders() {
        return true;
    }

    @Test
    void aFolderOfTheWarehouseHasOneName() {
        run("CREATE TABLE t AS SELECT 1 AS id", "CREATE TABLE linked (id INT)" + at("linked"));

        assertRefused(
                () -> sql("CREATE TABLE u (id INT) LOCATION '" + folder("v") + "'"),
                "VARVE_LOCATION_IN_USE",
                "warehouse");
        assertRefused(
                () -> call("register_table('" + namespace + ".u', '" + folder("t") + "')"),
                "VARVE_LOCATION_IN_USE",
                "warehouse");
        assertRefused(() -> call("unregister_table('t')"), "VARVE_UNSUPPORTED_STATEMENT", "folder is its name");
        assertRefused(
                () -> sql("CREATE TABLE " + namespace + ".linked.inside (id INT)"),
                "VARVE_LOCATION_IN_USE",
                "is a table");
        assertRefused(() -> appendAt(folder("linked"), 1), "VARVE_LOCATION_IN_USE", "location.txt");

        assertThat(rows("SHOW NAMESPACES IN lake." + namespace)).isEmpty();
        sql("DROP TABLE linked");
        assertThat(folder("linked")).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            type=hadoop | unknown type 'hadoop'
            uri=jdbc:derby:memory:x | no meaning for the type folder
            type=hive | has no metastore
            type=hive uri=thrift://127.0.0.1:1 | hive.metastore.uris
            type=jdbc | has no uri
            type=jdbc uri=jdbc:mysql://127.0.0.1/x | PostgreSQL or Derby
            type=jdbc uri=jdbc:derby:memory:x passwd=x | 'passwd'
            type=jdbc uri=jdbc:postgresql://127.0.0.1/x?password=hunter2 | holds a password
            type=jdbc uri=jdbc:postgresql://me:hunter2@127.0.0.1/x | holds a password
            """)
    void aCatalogThatIsNotUnderstoodIsRefused(String options, String phrase) {
        spark.conf().set("spark.sql.catalog.odd", "dev.varve.spark.VarveCatalog");
        spark.conf().set("spark.sql.catalog.odd.warehouse", outside("odd").toString());
        for (String option : options.split(" ")) {
            spark.conf().set("spark.sql.catalog.odd." + option.split("=", 2)[0], option.split("=", 2)[1]);
        }

        assertRefused(() -> sql("SHOW NAMESPACES IN odd"), "VARVE_INVALID_CATALOG", phrase);
        assertThatThrownBy(() -> sql("SHOW NAMESPACES IN odd")).hasMessageNotContaining("hunter2");
    }
}
