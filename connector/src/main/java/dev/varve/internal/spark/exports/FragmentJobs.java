package dev.varve.internal.spark.exports;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.scan.ScanInput;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;

/** Runs a {@link FragmentRefresh} for each fragment, in one Spark job. It runs no job if metadata decides them all. */
final class FragmentJobs {
    private record Job(Fragment fragment, long contentVersion, List<ExportedFile> present) implements Serializable {}

    private FragmentJobs() {}

    /**
     * Returns the results by fragment id.
     *
     * @param present the files that the export already has, by fragment id
     */
    static Map<Long, FragmentRefresh.Result> run(
            SparkSession spark,
            TableState table,
            ExportFolder folder,
            int formatVersion,
            List<LiveFragment> fragments,
            Map<Long, List<ExportedFile>> present) {
        Map<Long, FragmentRefresh.Result> results = new HashMap<>();
        Map<Long, Job> jobs = new HashMap<>();
        List<LiveFragment> toRead = new ArrayList<>();
        for (LiveFragment live : fragments) {
            long id = live.fragment().id();
            Job job = new Job(live.fragment(), live.contentVersion(), present.getOrDefault(id, List.of()));
            Optional<FragmentRefresh.Result> decided = fromMetadata(table, job);
            if (decided.isPresent()) {
                results.put(id, decided.get());
            } else {
                jobs.put(id, job);
                toRead.add(live);
            }
        }
        if (toRead.isEmpty()) {
            return results;
        }
        List<List<Job>> tasks = TaskPlanner.byFragment(ScanInput.of(
                        toRead,
                        new ScanInput.Request(
                                table.structure(), table.schema(), Filter.all(), Filter.all(), Sessions.sizing(spark))))
                .tasks()
                .stream()
                .map(task -> task.runs().stream()
                        .flatMap(List::stream)
                        .map(split -> requireNonNull(jobs.get(split.fragment().id())))
                        .toList())
                .toList();
        ReadContext source = TaskContexts.reading(spark, table);
        TableAccess destination = folder.access(spark);
        ExportedCopies copies = new ExportedCopies(
                table.schema(), destination, TableSettings.of(table.version().definition()));
        PositionDeletes deletes = new PositionDeletes(destination, formatVersion);
        Jobs.map(spark, "export to " + destination.paths(), tasks, tasks.size(), task -> {
                    List<FragmentRefresh.Result> done = new ArrayList<>();
                    for (Job job : task) {
                        try (OpenFragment open = new OpenFragment(source, job.fragment())) {
                            done.add(new FragmentRefresh(source, open, copies, deletes)
                                    .run(job.contentVersion(), job.present()));
                        }
                    }
                    return done;
                })
                .forEach(done -> done.forEach(result -> results.put(result.fragmentId(), result)));
        return results;
    }

    /** The result for a fragment that is one unchanged file, if no footer and no file of the export has to be read. */
    private static Optional<FragmentRefresh.Result> fromMetadata(TableState table, Job job) {
        Fragment fragment = job.fragment();
        DataFile file = InPlaceFiles.wholeFragment(fragment, table.schema()).orElse(null);
        if (file == null) {
            return Optional.empty();
        }
        String path = table.store().paths().resolve(file).toString();
        if (job.present().stream()
                .anyMatch(each -> each.path().equals(path) && each.deletes().isEmpty())) {
            return Optional.of(new FragmentRefresh.Result(fragment.id(), Set.of(path), null, null, List.of()));
        }
        return InPlaceFiles.needsFooterCheck(table.schema())
                ? Optional.empty()
                : Optional.of(new FragmentRefresh.Result(fragment.id(), Set.of(), file, null, List.of()));
    }
}
