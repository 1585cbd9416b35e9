package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.maintenance.DueMaintenance;
import dev.varve.internal.spark.catalog.RegistryCatalog;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.maintenance.Maintenance;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The procedure {@code maintain}, for one table by name or by path, or for all the tables of a namespace. */
final class MaintainRoutine {
    static final Routine ROUTINE = new Routine(
            "maintain",
            "Does whatever maintenance is due, for a table, a path or a whole namespace",
            List.of(Parameter.text("table"), Parameter.DRY_RUN, Parameter.text("namespace"), Parameter.text("path")),
            "action STRING, count BIGINT, unit STRING, size_bytes BIGINT",
            Map.of("namespace", "table_name STRING"),
            MaintainRoutine::run);

    private static final Logger LOG = LoggerFactory.getLogger(MaintainRoutine.class);

    private MaintainRoutine() {}

    private static List<Row> run(Invocation call) {
        if (Stream.of("table", "namespace", "path")
                        .flatMap(name -> call.text(name).stream())
                        .count()
                != 1) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "maintain takes exactly one of table, namespace and path.",
                    "Give one of them.");
        } else if (call.text("namespace").isPresent()) {
            return ofNamespace(call, call.text("namespace").orElseThrow());
        }
        TableState table = call.text("path")
                .map(path -> TableState.latest(path, Sessions.store(call.spark(), path, Map.of())))
                .orElseGet(call::table);
        return steps(call, table).stream()
                .map(step -> ComputedRows.row(step.action(), step.count(), step.unit(), step.bytes()))
                .toList();
    }

    /** A table that fails does not keep the others from their maintenance. The call fails once all have had their turn. */
    private static List<Row> ofNamespace(Invocation call, String text) {
        RegistryCatalog catalog = call.catalog();
        List<String> parts = SqlText.tableName(call.spark(), text);
        List<Row> rows = new ArrayList<>();
        Map<String, Exception> failures = new LinkedHashMap<>();
        for (List<String> name : catalog.tablesUnder(
                parts.get(0).equalsIgnoreCase(catalog.name()) ? parts.subList(1, parts.size()) : parts)) {
            String shown = catalog.display(name);
            try {
                catalog.find(name)
                        .ifPresent(table -> steps(call, table)
                                .forEach(step -> rows.add(ComputedRows.row(
                                        step.action(), step.count(), step.unit(), step.bytes(), shown))));
            } catch (Exception e) {
                if (e instanceof InterruptedException || ErrorKind.INTERRUPTED.matches(e)) {
                    throw e;
                }
                LOG.warn("Could not maintain {}", shown, e);
                failures.put(shown, e);
            }
        }
        if (!failures.isEmpty()) {
            Exception first = failures.values().iterator().next();
            throw VarveException.of(
                    "VARVE_MAINTENANCE_INCOMPLETE",
                    "maintain failed for " + failures.keySet() + ", and finished for the other tables of " + text
                            + ". The first failure: " + first.getMessage(),
                    "Call maintain for each of those tables to see its error.",
                    first);
        }
        return rows;
    }

    private static List<DueMaintenance.Step> steps(Invocation call, TableState table) {
        return call.flag("dry_run") ? Maintenance.preview(table) : Maintenance.run(call.spark(), table);
    }
}
