package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import dev.varve.internal.spark.exports.ExportTarget;
import dev.varve.internal.spark.exports.Exports;
import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;

/** The procedures that publish a table as an Iceberg table. */
final class ExportRoutines {
    private static final Parameter LOCATION = Parameter.text("location");
    private static final Parameter TARGET_TABLE = Parameter.text("target_table");

    static final List<Routine> ALL = List.of(
            new Routine(
                    "export_iceberg",
                    "Publishes the current version as an Iceberg table, or refreshes the table's exports",
                    List.of(Parameter.TABLE, LOCATION, TARGET_TABLE, Parameter.time("older_than")),
                    "export STRING, snapshot_id BIGINT, iceberg_snapshot_id BIGINT, metadata_location STRING, row_count BIGINT,"
                            + " referenced_files BIGINT, written_files BIGINT, kept_files BIGINT",
                    ExportRoutines::export),
            new Routine(
                    "drop_export",
                    "Removes an Iceberg export and lets its files expire",
                    List.of(Parameter.TABLE, LOCATION, TARGET_TABLE, Parameter.flag("release_only")),
                    "export STRING, table_removed BOOLEAN, released_snapshots BIGINT",
                    ExportRoutines::drop));

    private ExportRoutines() {}

    private static List<Row> export(Invocation call) {
        TableState table = call.table();
        Optional<ExportTarget> target = target(call);
        if (target.isEmpty() && Exports.of(table).isEmpty()) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    table.name() + " has no export to refresh.",
                    "Give location or target_table.");
        }
        Optional<Instant> olderThan = call.number("older_than").map(Micros::instant);
        return target
                .map(one -> List.of(Exports.export(call.spark(), table, one, olderThan)))
                .orElseGet(() -> Exports.refreshAll(call.spark(), table, olderThan))
                .stream()
                .map(done -> ComputedRows.row(
                        done.target().name(),
                        done.snapshotId(),
                        done.icebergSnapshotId(),
                        done.metadataLocation(),
                        done.rows(),
                        done.referenced(),
                        done.written(),
                        done.kept()))
                .toList();
    }

    private static List<Row> drop(Invocation call) {
        TableState table = call.table();
        List<ExportTarget> exports = Exports.of(table);
        Optional<ExportTarget> named = target(call);
        ExportTarget target = named.or(() -> exports.size() == 1 ? Optional.of(exports.get(0)) : Optional.empty())
                .filter(exports::contains)
                .orElseThrow(() -> VarveException.of(
                        "VARVE_NO_SUCH_EXPORT",
                        table.name() + " has "
                                + named.map(one -> "no export " + one.name()).orElse(exports.size() + " exports") + ".",
                        exports.isEmpty()
                                ? "There is nothing to drop."
                                : "Give one of "
                                        + exports.stream()
                                                .map(ExportTarget::name)
                                                .toList() + " as location or target_table."));
        boolean removed = !call.flag("release_only") && Exports.remove(call.spark(), table, target);
        return List.of(ComputedRows.row(target.name(), removed, (long) Exports.release(call.spark(), table, target)));
    }

    private static Optional<ExportTarget> target(Invocation call) {
        Optional<String> location = call.text(LOCATION.name());
        Optional<String> name = call.text(TARGET_TABLE.name());
        if (location.isPresent() && name.isPresent()) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "Both location and target_table are given, but a catalog chooses its tables' folders.",
                    "Give one of them.");
        }
        return location.map(text -> ExportTarget.folder(call.spark(), text))
                .or(() -> name.map(text -> ExportTarget.table(call.spark(), text)));
    }
}
