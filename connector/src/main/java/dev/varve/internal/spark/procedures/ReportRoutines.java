package dev.varve.internal.spark.procedures;

import dev.varve.internal.report.LayoutReport;
import dev.varve.internal.report.ReportFile;
import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.spark.systemtables.Labels;
import dev.varve.internal.table.TableState;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.Row;

/** The procedures that describe a table and change nothing in it. */
final class ReportRoutines {
    static final List<Routine> ALL = List.of(new Routine(
            "layout_report",
            "Writes an HTML page that draws the fragments by event time and insert time",
            List.of(Parameter.TABLE, Parameter.text("path").mandatory()),
            "path STRING, fragments BIGINT, late BIGINT, uncertified BIGINT, overlapping BIGINT, with_deletions BIGINT,"
                    + " with_overlays BIGINT, due_for_maintain BIGINT, missing_partitions BIGINT",
            ReportRoutines::layoutReport));

    private ReportRoutines() {}

    private static List<Row> layoutReport(Invocation call) {
        TableState table = call.table();
        ReportFile file = new ReportFile(table.store(), call.text("path").orElseThrow());
        LayoutReport report = new LayoutReport(table.store(), table.version(), Instant.now());
        String path =
                file.write(report.html(table.name(), placement -> Labels.partition(table.structure(), placement)));
        LayoutReport.Counts counts = report.counts();
        return List.of(ComputedRows.row(
                path,
                counts.fragments(),
                counts.late(),
                counts.uncertified(),
                counts.overlapping(),
                counts.withDeletions(),
                counts.withOverlays(),
                counts.due(),
                counts.missingPartitions()));
    }
}
