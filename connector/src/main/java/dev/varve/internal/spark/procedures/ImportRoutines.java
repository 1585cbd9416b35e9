package dev.varve.internal.spark.procedures;

import dev.varve.internal.config.TableProperties;
import dev.varve.internal.spark.exports.IcebergLibrary;
import dev.varve.internal.spark.imports.AddFiles;
import dev.varve.internal.spark.imports.ImportIceberg;
import dev.varve.internal.spark.imports.ImportRequest;
import dev.varve.internal.spark.imports.ImportResult;
import dev.varve.internal.spark.selection.WriteAuditPublish;
import dev.varve.internal.spark.session.PartitionTransforms;
import dev.varve.internal.spark.systemtables.ComputedRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/** The procedures that bring other data into a table. */
final class ImportRoutines {
    private static final String RESULT =
            "files_in_place BIGINT, files_copied BIGINT, files_skipped BIGINT, added_rows BIGINT, snapshot_id BIGINT, warning STRING";
    private static final List<Parameter> SHARED = List.of(
            Parameter.flag("copy"),
            Parameter.flag("force"),
            Parameter.text("partitioning"),
            Parameter.text("sort_order"),
            Parameter.text("event_time_column"));

    static final List<Routine> ALL = List.of(
            new Routine(
                    "add_files",
                    "Adds the Parquet files under a folder to a table, in place unless they are copied",
                    parameters(Parameter.text("source_path").mandatory(), Parameter.flag("create")),
                    RESULT,
                    call -> rows(
                            AddFiles.run(request(call), call.text("source_path").orElseThrow(), call.flag("create")))),
            new Routine(
                    "import_iceberg",
                    "Adds the current rows of an Iceberg table to a table, which is created if need be",
                    parameters(Parameter.text("source_table").mandatory()),
                    RESULT,
                    ImportRoutines::importIceberg));

    private ImportRoutines() {}

    private static List<Row> importIceberg(Invocation call) {
        IcebergLibrary.require();
        return rows(ImportIceberg.run(request(call), call.text("source_table").orElseThrow()));
    }

    private static List<Parameter> parameters(Parameter... own) {
        return Stream.of(List.of(Parameter.TABLE), List.of(own), SHARED)
                .flatMap(List::stream)
                .toList();
    }

    private static ImportRequest request(Invocation call) {
        call.catalog()
                .find(call.names(call.text("table").orElseThrow()))
                .ifPresent(table ->
                        WriteAuditPublish.requireOff(call.spark(), table.name(), table.version(), "an import"));
        Map<String, String> properties = new HashMap<>();
        call.text("sort_order").ifPresent(order -> properties.put(TableProperties.SORT_ORDER, order));
        call.text("event_time_column").ifPresent(column -> properties.put(TableProperties.EVENT_TIME_COLUMN, column));
        return new ImportRequest(
                call.spark(),
                call.catalog(),
                call.names(call.text("table").orElseThrow()),
                call.flag("copy"),
                call.flag("force"),
                call.text("partitioning").map(PartitionTransforms::parseAll).orElse(null),
                properties);
    }

    private static List<Row> rows(ImportResult result) {
        return List.of(ComputedRows.row(
                result.filesInPlace(),
                result.filesCopied(),
                result.filesSkipped(),
                result.rows(),
                result.snapshotId(),
                result.warning()));
    }
}
