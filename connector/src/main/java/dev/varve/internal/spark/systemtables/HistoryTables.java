package dev.varve.internal.spark.systemtables;

import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;

/** The system tables that describe commits, refs and manifests. */
final class HistoryTables {
    static final String SNAPSHOTS =
            "snapshot_id BIGINT, parent_id BIGINT, committed_at TIMESTAMP, operation STRING, application_id STRING,"
                    + " added_rows BIGINT, updated_rows BIGINT, deleted_rows BIGINT, total_rows BIGINT, changed_columns ARRAY<STRING>, user_metadata STRING";
    static final String REFS = "name STRING, type STRING, snapshot_id BIGINT, committed_at TIMESTAMP";
    static final String MANIFESTS =
            "path STRING, size_bytes BIGINT, content STRING, spec_id INT, added_snapshot_id BIGINT,"
                    + " min_event_time TIMESTAMP, max_event_time TIMESTAMP, min_insert_time TIMESTAMP, max_insert_time TIMESTAMP";

    private HistoryTables() {}

    static Stream<Row> snapshots(TableState table) {
        return History.snapshots(table).map(snapshot -> {
            SnapshotSummary summary = snapshot.summary();
            return ComputedRows.row(
                    snapshot.id(),
                    snapshot.parentId(),
                    Micros.instant(snapshot.committedAt()),
                    snapshot.operation(),
                    summary.applicationId(),
                    summary.changedRows().added(),
                    summary.changedRows().updated(),
                    summary.changedRows().deleted(),
                    summary.totalRows(),
                    Labels.columns(table.schema(), summary.changedFields()),
                    summary.note().userMetadata());
        });
    }

    static Stream<Row> refs(TableState table) {
        return new TreeMap<>(table.version().refs())
                .entrySet().stream()
                        .map(ref -> ComputedRows.row(
                                ref.getKey(),
                                ref.getValue().kind().name(),
                                ref.getValue().snapshot().id(),
                                Micros.instant(ref.getValue().snapshot().committedAt())));
    }

    static Stream<Row> manifests(TableState table) {
        return table.store().manifests(table.snapshot()).stream().map(manifest -> {
            ManifestBounds bounds = manifest.bounds();
            return ComputedRows.row(
                    table.store().paths().resolve(manifest.file().path()).toString(),
                    manifest.file().size(),
                    manifest.content().name().toLowerCase(Locale.ROOT),
                    bounds.specId(),
                    manifest.sequenceNumber(),
                    Labels.min(bounds.eventTime()),
                    Labels.max(bounds.eventTime()),
                    Labels.min(bounds.insertTime()),
                    Labels.max(bounds.insertTime()));
        });
    }
}
