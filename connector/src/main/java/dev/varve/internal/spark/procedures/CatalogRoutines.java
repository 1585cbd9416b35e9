package dev.varve.internal.spark.procedures;

import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.table.TableState;
import java.util.List;
import org.apache.spark.sql.Row;

/** The procedures that give a table a name, and take the name away. */
final class CatalogRoutines {
    static final List<Routine> ALL = List.of(
            new Routine(
                    "register_table",
                    "Gives a name in this catalog to the table at a location",
                    List.of(Parameter.TABLE, Parameter.text("location").mandatory(), Parameter.flag("force")),
                    "location STRING, version BIGINT",
                    CatalogRoutines::register),
            new Routine(
                    "unregister_table",
                    "Removes a table's name and leaves the table in its folder",
                    List.of(Parameter.TABLE),
                    "location STRING",
                    CatalogRoutines::unregister));

    private CatalogRoutines() {}

    private static List<Row> register(Invocation call) {
        TableState table = call.catalog()
                .register(
                        call.names(call.text("table").orElseThrow()),
                        call.text("location").orElseThrow(),
                        call.flag("force"));
        return List.of(
                ComputedRows.row(table.store().paths().root(), table.version().version()));
    }

    private static List<Row> unregister(Invocation call) {
        String table = call.text("table").orElseThrow();
        return List.of(ComputedRows.row(
                call.catalog().unregister(call.names(table)).orElseThrow(() -> call.noSuchTable(table))));
    }
}
