package dev.varve.internal.spark.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.config.KeyProperties;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.keys.Collisions;
import dev.varve.internal.data.keys.KeyColumns;
import dev.varve.internal.data.keys.KeyGroup;
import dev.varve.internal.data.keys.KeyedRows;
import dev.varve.internal.data.writing.EditedRows;
import dev.varve.internal.data.writing.Edits;
import dev.varve.internal.data.writing.RowEditor;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.TargetFragment;
import dev.varve.internal.data.writing.UpdatedCells;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.keys.RepeatedKeys;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.spark.session.WritingJobs;
import dev.varve.internal.spark.write.CommitAttempt;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Deletes all but one of the rows that have the same key, so that the key can be made the table's unique key. */
public final class Deduplication {
    private Deduplication() {}

    /**
     * Returns the number of rows that it deleted, or would delete in a dry run. It keeps the row that would be left if
     * the table had had the key when the rows arrived.
     *
     * @param keyProperties the key, as the table properties would declare it
     */
    public static long run(SparkSession spark, TableState table, Map<String, String> keyProperties, boolean dryRun) {
        KeyColumns key = new KeyColumns(parse(table, keyProperties), table.structure());
        if (!dryRun) {
            ProtectingProperties.of(table.requireWritable().definition())
                    .checkRowsMayChange(table.name(), "deduplicate");
        }
        List<LiveFragment> fragments = table.list(ScanScope.ALL).fragments();
        ReadContext reading = TaskContexts.reading(spark, table);
        CommitAttempt attempt =
                new CommitAttempt(TaskContexts.writing(spark, table.name(), table.store(), table.definition()));
        try {
            List<EditedRows> results = new WritingJobs(spark, attempt.outputs())
                    .map(
                            "deduplicate of " + table.name(),
                            RepeatedKeys.groupsOf(key, fragments),
                            Jobs.tasks(spark),
                            (group, outputs) -> deleteRepeats(key, reading, group, outputs));
            Edits edits = Edits.of(
                    results,
                    fragments.stream()
                            .collect(Collectors.toMap(live -> live.fragment().id(), live -> live)));
            if (!dryRun && edits.changesRows()) {
                Set<Integer> columns = Set.copyOf(key.key().columns());
                ReadSet read = new ReadSet(ScanScope.ALL, columns, columns, false, true);
                attempt.run(() -> Commits.commit(spark, table, edits.as(OperationKind.DELETE, read)), Stream.empty());
            }
            return edits.counts().deleted();
        } finally {
            attempt.abort(Stream.empty());
        }
    }

    private static UniqueKey parse(TableState table, Map<String, String> properties) {
        Optional<UniqueKey> key;
        try {
            key = KeyProperties.read(
                    table.schema().fields(), table.structure().spec().fields(), properties);
        } catch (VarveException e) {
            throw invalid(table, "the arguments would not be valid as table properties. " + e.getMessage());
        }
        if (key.orElseThrow(() -> invalid(table, "unique_key names no column.")).onDuplicate()
                == UniqueKey.OnDuplicate.FAIL) {
            throw invalid(table, "on_duplicate is 'fail', which does not say which row to keep.");
        }
        return key.orElseThrow();
    }

    private static VarveException invalid(TableState table, String problem) {
        return VarveException.of(
                "VARVE_INVALID_ARGUMENT",
                "Cannot deduplicate " + table.name() + ": " + problem,
                "Give the columns of a valid key as unique_key, and 'replace' or 'ignore' as on_duplicate.");
    }

    private static EditedRows deleteRepeats(KeyColumns key, ReadContext reading, KeyGroup group, StartedFiles outputs)
            throws IOException {
        List<TargetFragment> sources =
                group.incoming().stream().map(KeyedRows::asTarget).toList();
        Map<Long, TargetFragment> byId = sources.stream()
                .collect(Collectors.toMap(each -> each.fragment().id(), each -> each));
        try (Collisions collisions = new Collisions(key, reading, true);
                RowEditor editor = new RowEditor(
                        reading, UpdatedCells.ofWholeRows(0), outputs, id -> Objects.requireNonNull(byId.get(id)))) {
            collisions.forEach(group, collision -> {
                editor.delete(
                        sources.get(collision.incoming().source()).fragment().id(),
                        collision.incoming().position());
                return true;
            });
            return editor.finish();
        }
    }
}
