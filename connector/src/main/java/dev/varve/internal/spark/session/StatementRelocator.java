package dev.varve.internal.spark.session;

import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.conflicts.MissedCompaction;
import dev.varve.internal.data.writing.Relocation;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.SchemaChange;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Moves the changes of one commit past compactions, with a Spark job. It deletes the files that this leaves unused. */
final class StatementRelocator implements Relocator {
    private final SparkSession spark;
    private final TableStore store;
    private final @Nullable SchemaChange schemaChange;
    private final List<String> written = new ArrayList<>();
    private final List<String> replaced = new ArrayList<>();

    StatementRelocator(SparkSession spark, TableStore store, @Nullable SchemaChange schemaChange) {
        this.spark = spark;
        this.store = store;
        this.schemaChange = schemaChange;
    }

    @Override
    public Changes relocate(Changes changes, MissedCompaction compaction) {
        Predicate<LiveFragment> compacted =
                live -> compaction.inputs().contains(live.fragment().id());
        List<RowChange> result = new ArrayList<>();
        List<Relocation> work = new ArrayList<>();
        for (RowChange each : changes.changed()) {
            if (compacted.test(each.target())) {
                work.add(task(
                        each.target(),
                        each.change().files(),
                        new Relocation.Rows(each.touched(), each.moved(), false),
                        compaction));
                each.change().files().paths().forEach(replaced::add);
            } else {
                result.add(each);
            }
        }
        changes.removed().stream()
                .filter(compacted)
                .forEach(live -> work.add(task(live, FragmentFiles.NONE, Relocation.Rows.none(true), compaction)));

        TableState table =
                new TableState(store.paths().root(), store, compaction.head(), TableVersion.MAIN, false, schemaChange);
        StartedFiles outputs = new StartedFiles(TaskContexts.writing(spark, table.name(), store, table.definition()));
        Map<Long, LiveFragment> targets = compaction.outputs().stream()
                .collect(Collectors.toMap(live -> live.fragment().id(), live -> live));
        for (Relocation.Result moved : new WritingJobs(spark, outputs).relocate(table, work)) {
            result.add(new RowChange(
                    Objects.requireNonNull(targets.get(moved.change().fragmentId())),
                    moved.change(),
                    moved.rows().touched(),
                    moved.rows().moved()));
        }
        written.addAll(outputs.paths());
        return new Changes(
                result, changes.removed().stream().filter(compacted.negate()).toList());
    }

    /** Call this once the outcome of the commit is known. */
    void deleteUnused(boolean committed) {
        (committed ? replaced : written).forEach(store.files()::discard);
    }

    private static Relocation task(
            LiveFragment source, FragmentFiles files, Relocation.Rows rows, MissedCompaction compaction) {
        return new Relocation(
                source.fragment(),
                files,
                rows,
                compaction.outputs().stream()
                        .filter(output -> Relocation.mayHaveMoved(source.placement(), output.placement()))
                        .map(LiveFragment::fragment)
                        .toList());
    }
}
