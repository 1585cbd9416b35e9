package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import dev.varve.internal.config.KeyProperties;
import dev.varve.internal.maintenance.HistoryPolicy;
import dev.varve.internal.maintenance.OrphanFiles;
import dev.varve.internal.maintenance.RewriteGroup;
import dev.varve.internal.maintenance.SnapshotExpiry;
import dev.varve.internal.maintenance.TableFault;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.spark.maintenance.Deduplication;
import dev.varve.internal.spark.maintenance.Purge;
import dev.varve.internal.spark.maintenance.RewriteOutcome;
import dev.varve.internal.spark.maintenance.Rewrites;
import dev.varve.internal.spark.maintenance.Verification;
import dev.varve.internal.spark.selection.WriteAuditPublish;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.systemtables.ComputedRows;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Row;

/** The procedures that compact, clean up and verify a table. */
final class MaintenanceRoutines {
    private static final Parameter BRANCH = Parameter.text("branch");
    private static final Parameter OLDER_THAN = Parameter.time("older_than");

    static final List<Routine> ALL = List.of(
            new Routine(
                    "rewrite_data_files",
                    "Merges small and overlapping fragments, drops deleted rows and folds overlays",
                    List.of(Parameter.TABLE, Parameter.text("where"), Parameter.flag("force"), BRANCH),
                    "compacted_fragments BIGINT, added_fragments BIGINT, folded_fragments BIGINT, rewritten_bytes BIGINT, skipped_groups BIGINT",
                    MaintenanceRoutines::rewriteDataFiles),
            new Routine(
                    "rewrite_manifests",
                    "Regroups the manifests by time, into as few as will do",
                    List.of(Parameter.TABLE, BRANCH),
                    "rewritten_manifests BIGINT, added_manifests BIGINT",
                    MaintenanceRoutines::rewriteManifests),
            new Routine(
                    "expire_snapshots",
                    "Removes old versions and the files that only they use",
                    List.of(Parameter.TABLE, OLDER_THAN, Parameter.number("retain_last"), Parameter.DRY_RUN),
                    "expired_versions BIGINT, deleted_data_files BIGINT, deleted_manifests BIGINT, deleted_manifest_lists BIGINT, deleted_bytes BIGINT, oldest_version BIGINT",
                    MaintenanceRoutines::expire),
            new Routine(
                    "remove_orphan_files",
                    "Removes the old files that no version names",
                    List.of(Parameter.TABLE, OLDER_THAN, Parameter.DRY_RUN),
                    "path STRING, size_bytes BIGINT, modified_at TIMESTAMP",
                    MaintenanceRoutines::removeOrphans),
            new Routine(
                    "verify",
                    "Checks the metadata and the data, and returns a row for each fault",
                    List.of(Parameter.TABLE, Parameter.flag("all_snapshots")),
                    "kind STRING, path STRING, fragment BIGINT, detail STRING",
                    MaintenanceRoutines::verify),
            new Routine(
                    "purge",
                    "Rewrites the files that hold deleted or superseded values, and returns what else keeps a copy",
                    List.of(Parameter.TABLE, BRANCH),
                    "kind STRING, name STRING, snapshot_id BIGINT, remedy STRING",
                    MaintenanceRoutines::purge),
            new Routine(
                    "deduplicate",
                    "Deletes all but one of the rows that have the same key",
                    List.of(
                            Parameter.TABLE,
                            Parameter.text("unique_key").mandatory(),
                            Parameter.text("sequence_column"),
                            Parameter.text("on_duplicate"),
                            Parameter.DRY_RUN,
                            BRANCH),
                    "deleted_rows BIGINT",
                    MaintenanceRoutines::deduplicate),
            MaintainRoutine.ROUTINE);

    private MaintenanceRoutines() {}

    private static List<Row> rewriteDataFiles(Invocation call) {
        RewriteOutcome outcome = new Rewrites(call.spark(), branch(call), "rewrite_data_files")
                .dataFiles(call.text("where"), call.flag("force"));
        return List.of(ComputedRows.row(
                outcome.fragments(RewriteGroup.Kind.COMPACTION),
                (long) outcome.added(),
                outcome.fragments(RewriteGroup.Kind.FOLD),
                outcome.bytes(),
                (long) outcome.skipped().size()));
    }

    private static List<Row> rewriteManifests(Invocation call) {
        TableState table = branch(call);
        List<ManifestFile> before = table.store().manifests(table.snapshot());
        List<ManifestFile> after = new Rewrites(call.spark(), table, "rewrite_manifests").manifests();
        return List.of(
                after.equals(before)
                        ? ComputedRows.row(0L, 0L)
                        : ComputedRows.row((long) before.size(), (long) after.size()));
    }

    private static List<Row> expire(Invocation call) {
        HistoryPolicy policy = new HistoryPolicy(
                olderThan(call).orElse(null), call.number("retain_last").orElse(1L));
        TableStore store = call.table().store();
        SnapshotExpiry.Result result =
                call.flag("dry_run") ? SnapshotExpiry.preview(store, policy) : SnapshotExpiry.run(store, policy);
        if (!call.flag("dry_run") && result.versions() > 0) {
            // A cached query may have been planned on a version that another process has since replaced.
            Commits.refreshCaches(call.spark(), store);
        }
        return List.of(ComputedRows.row(
                (long) result.versions(),
                (long) result.dataFiles(),
                (long) result.manifests(),
                (long) result.manifestLists(),
                result.bytes(),
                result.floor()));
    }

    private static List<Row> removeOrphans(Invocation call) {
        TableStore store = call.table().store();
        Instant olderThan = olderThan(call).orElseGet(() -> Instant.now().minus(OrphanFiles.DEFAULT_AGE));
        return (call.flag("dry_run") ? OrphanFiles.preview(store, olderThan) : OrphanFiles.remove(store, olderThan))
                .stream()
                        .map(file -> ComputedRows.row(
                                store.paths().resolve(file.path()).toString(), file.size(), file.modified()))
                        .toList();
    }

    private static List<Row> verify(Invocation call) {
        TableState table;
        try {
            table = call.table();
        } catch (VarveException e) {
            if (!TableFault.isDamage(e)) {
                throw e;
            }
            return List.of(row(TableFault.ofFile(null, null, e), ""));
        }
        return Verification.run(call.spark(), table, call.flag("all_snapshots")).stream()
                .map(fault -> row(fault, table.store().paths().root()))
                .toList();
    }

    /** The path is joined as text, because the fault may be an unsafe path, which resolving would refuse. */
    private static Row row(TableFault fault, String root) {
        String path = fault.path();
        return ComputedRows.row(
                label(fault.kind()),
                path == null || path.startsWith("/") || path.contains(":/") ? path : root + "/" + path,
                fault.fragment(),
                fault.detail());
    }

    private static List<Row> purge(Invocation call) {
        return Purge.run(call.spark(), branch(call)).stream()
                .map(copy -> ComputedRows.row(
                        label(copy.kind()),
                        copy.name(),
                        copy.snapshotId(),
                        copy.kind().remedy()))
                .toList();
    }

    private static List<Row> deduplicate(Invocation call) {
        Map<String, String> key = new HashMap<>();
        KeyProperties.NAMES.forEach(
                property -> call.text(property.replace('-', '_')).ifPresent(value -> key.put(property, value)));
        TableState table =
                call.text("branch").isPresent() ? branch(call) : WriteAuditPublish.forWrite(call.spark(), call.table());
        return List.of(ComputedRows.row(Deduplication.run(call.spark(), table, key, call.flag("dry_run"))));
    }

    private static TableState branch(Invocation call) {
        return call.table().on(call.text("branch").orElse(TableVersion.MAIN));
    }

    private static Optional<Instant> olderThan(Invocation call) {
        return call.number("older_than").map(Micros::instant);
    }

    private static String label(Enum<?> kind) {
        return kind.name().toLowerCase(Locale.ROOT);
    }
}
