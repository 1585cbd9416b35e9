package dev.varve.internal.spark.write;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.WithExtraReads;
import dev.varve.internal.commit.operations.WithKeyCheck;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.keys.KeyColumns;
import dev.varve.internal.data.keys.KeyGroup;
import dev.varve.internal.data.keys.KeyedRows;
import dev.varve.internal.data.keys.Upsert;
import dev.varve.internal.data.writing.EditedRows;
import dev.varve.internal.data.writing.Edits;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.keys.KeyGroups;
import dev.varve.internal.spark.keys.NewKeys;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.spark.session.WritingJobs;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * The rows that a write has brought for a table with a unique key. They are kept as they came until the write has
 * committed, so that they can be compared with the table again after another writer was first.
 */
public final class IncomingRows {
    /** A group as it was compared. Its incoming rows are the same each time, so its number stands for them. */
    private record Compared(int group, Schema schema, List<Fragment> stored) {}

    private final SparkSession spark;
    private final WriteContext written;
    private final CommitAttempt attempt;
    private final List<KeyedRows> rows = new ArrayList<>();
    private final Map<String, NewFragment> fragmentsByPath = new LinkedHashMap<>();
    private final Map<Compared, Upsert.Result> results = new HashMap<>();
    private final Set<String> files = new HashSet<>();

    /** If the attempt is aborted, it deletes all files of these rows. */
    IncomingRows(SparkSession spark, WriteContext written, CommitAttempt attempt, List<WrittenFragments> tasks) {
        this.spark = spark;
        this.written = written;
        this.attempt = attempt;
        KeyColumns key = KeyColumns.of(written).orElseThrow();
        for (int task = 0; task < tasks.size(); task++) {
            int set = tasks.get(task).distinctKeys() ? task : KeyedRows.UNKNOWN;
            tasks.get(task).fragments().forEach(fragment -> {
                fragmentsByPath.put(fragment.file().path(), fragment);
                rows.add(KeyedRows.of(key, fragment, set));
            });
            tasks.get(task).held().forEach(held -> rows.add(held.inSet(set)));
        }
        adopt(List.copyOf(fragmentsByPath.keySet()));
    }

    /** Returns fragments that hold one row for each key that the tasks brought. */
    public static List<NewFragment> distinctFragments(
            SparkSession spark, WriteContext context, CommitAttempt attempt, List<WrittenFragments> tasks) {
        IncomingRows incoming = new IncomingRows(spark, context, attempt, tasks);
        Edits edits =
                incoming.upsert(context, List.of(), incoming.groups(context).alone(), List.of());
        incoming.deleteFilesExcept(edits);
        return edits.added();
    }

    /** As {@link #distinctFragments}, but ready to be compared with a table. */
    static IncomingRows distinct(
            SparkSession spark, WriteContext context, CommitAttempt attempt, List<WrittenFragments> tasks) {
        return new IncomingRows(
                spark,
                context,
                attempt,
                List.of(new WrittenFragments(distinctFragments(spark, context, attempt, tasks), List.of(), true)));
    }

    /** The fragments that the rows came in. */
    List<NewFragment> fragments() {
        return List.copyOf(fragmentsByPath.values());
    }

    /**
     * Writes what it takes to put the rows into this version of the table. A group whose stored fragments are as they
     * were in an earlier call is not written again.
     *
     * @param pending what the statement does to the stored rows besides
     */
    Edits upsertInto(TableState table, Relocator.Changes pending) {
        WriteContext context = TaskContexts.writing(spark, table.name(), table.store(), table.definition());
        KeyGroups groups = groups(context);
        List<LiveFragment> stored = table.list(groups.scope()).fragments();
        List<RowGuard> guards = table.definition().constraints().stream()
                .map(each -> RowGuard.of(spark, table.name(), table.schema(), each))
                .toList();
        return upsert(context, stored, groups.against(stored, pending), guards);
    }

    /** Makes an operation conflict with any commit that adds one of these keys, or changes a row that one of them met. */
    Operation guarding(TableState table, Operation operation) {
        KeyColumns key = new KeyColumns(Objects.requireNonNull(written.key()), table.structure());
        return new WithKeyCheck(
                new NewKeys(spark, table, new KeyGroups(key, rows)), new WithExtraReads(matchedRows(table), operation));
    }

    /** The write depends on every column of the rows that it met, and on no other stored row. */
    static ReadSet matchedRows(TableState table) {
        return new ReadSet(
                FragmentPruner.of(table, Filter.none()), Set.of(), Set.of(MetadataField.UPDATED_AT_VERSION.id()), true);
    }

    /** Deletes the files that the committed edits do not use. */
    void deleteFilesExcept(Edits committed) {
        CommitAttempt.paths(committed.added()).forEach(files::remove);
        // A fragment that loses its last row is dropped, and needs no deletion file.
        committed.changes().stream()
                .filter(each -> each.change().files().deletedRows()
                        < each.target().fragment().liveRows())
                .forEach(each -> each.change().files().paths().forEach(files::remove));
        StartedFiles.delete(written.files(), files.stream());
    }

    private KeyGroups groups(WriteContext context) {
        return new KeyGroups(new KeyColumns(Objects.requireNonNull(written.key()), context.structure()), rows);
    }

    private Edits upsert(
            WriteContext context, List<LiveFragment> stored, List<KeyGroup> groups, List<RowGuard> guards) {
        List<NewFragment> kept = new ArrayList<>();
        Map<Compared, KeyGroup> needed = new LinkedHashMap<>();
        for (int i = 0; i < groups.size(); i++) {
            KeyGroup group = groups.get(i);
            List<Fragment> inFiles = fragmentsOf(group.incoming());
            if (group.mayRepeatKey() || inFiles.size() < group.incoming().size()) {
                needed.put(new Compared(i, context.structure().schema(), fragmentsOf(group.stored())), group);
            } else {
                inFiles.forEach(fragment -> kept.add(
                        fragmentsByPath.get(fragment.files().data().get(0).path())));
            }
        }
        run(context, needed, guards);

        List<EditedRows> edits = new ArrayList<>();
        for (Compared group : needed.keySet()) {
            Upsert.Result result = Objects.requireNonNull(results.get(group));
            if (result.repeatedKey() != null) {
                throw KeyColumns.repeated(context.tableName(), result.repeatedKey(), KeyColumns.CHANGE_ON_DUPLICATE);
            }
            result.keptFiles().forEach(path -> kept.add(fragmentsByPath.get(path)));
            edits.add(result.edits());
        }
        edits.add(
                new EditedRows(kept, kept.stream().mapToLong(NewFragment::rows).sum(), List.of(), List.of()));
        return Edits.of(
                edits,
                stored.stream().collect(Collectors.toMap(live -> live.fragment().id(), live -> live)));
    }

    private void run(WriteContext context, Map<Compared, KeyGroup> needed, List<RowGuard> guards) {
        List<Compared> missing = needed.keySet().stream()
                .filter(group -> !results.containsKey(group))
                .toList();
        KeyColumns key = groups(context).key();
        ReadContext reading = TaskContexts.reading(spark, context);
        StartedFiles outputs = new StartedFiles(context);
        List<Upsert.Result> done = new WritingJobs(spark, outputs)
                .mapLarge(
                        "comparison of keys with " + context.tableName(),
                        missing.stream().map(needed::get).toList(),
                        (group, started) ->
                                new Upsert(key, reading, group).run(started, RowGuard.bind(guards, context)));
        adopt(outputs.paths());
        IntStream.range(0, done.size()).forEach(i -> results.put(missing.get(i), done.get(i)));
    }

    private void adopt(List<String> paths) {
        files.addAll(paths);
        attempt.outputs().adopt(paths);
    }

    private static List<Fragment> fragmentsOf(List<KeyedRows> all) {
        return all.stream().flatMap(each -> Stream.ofNullable(each.fragment())).toList();
    }
}
