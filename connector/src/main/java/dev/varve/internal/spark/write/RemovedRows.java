package dev.varve.internal.spark.write;

import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SplitRows;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.Split;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.spark.session.WritingJobs;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows that a commit removes. Removing a whole fragment changes only metadata. Removing a part takes a deletion
 * file.
 */
public record RemovedRows(List<LiveFragment> whole, List<RowChange> partial) {
    /**
     * The rows that a task found in one fragment.
     *
     * @param file the deletion file; null if the task found none or all of the fragment's live rows
     */
    private record Found(RoaringBitmap positions, @Nullable DeletionFile file) implements Serializable {}

    /**
     * Which rows to remove: those of the fragments in {@code scope} that pass both the filter and the condition.
     *
     * @param knownToPass whether all rows of a fragment that pass the filter are known to pass the condition too
     */
    record Criteria(
            ScanScope scope, Filter filter, @Nullable RowCondition condition, Predicate<LiveFragment> knownToPass) {
        Criteria(ScanScope scope, Filter filter) {
            this(scope, filter, null, fragment -> true);
        }
    }

    /**
     * Finds the rows. If metadata cannot decide for some fragments, a Spark job reads them and writes their deletion
     * files.
     */
    static RemovedRows find(SparkSession spark, TableState table, Criteria criteria, StartedFiles outputs) {
        RowCondition condition = criteria.condition();
        FragmentPruner pruner = FragmentPruner.of(table, criteria.filter());
        List<LiveFragment> whole = new ArrayList<>();
        List<LiveFragment> undecided = new ArrayList<>();
        for (LiveFragment fragment : table.list(criteria.scope()).fragments()) {
            (pruner.residual(fragment).isAll() && criteria.knownToPass().test(fragment) ? whole : undecided)
                    .add(fragment);
        }
        List<RowChange> partial = new ArrayList<>();
        if (!undecided.isEmpty()) {
            ReadContext context = TaskContexts.reading(spark, table);
            List<Split> splits = undecided.stream()
                    .map(fragment -> Split.whole(fragment.fragment()).requiring(pruner.residual(fragment)))
                    .toList();
            List<Found> found = new WritingJobs(spark, outputs)
                    .map(
                            "search of " + table.name() + " for rows to remove",
                            splits,
                            Jobs.tasks(spark),
                            (split, files) -> search(context, split, condition, files));
            for (int i = 0; i < found.size(); i++) {
                LiveFragment fragment = undecided.get(i);
                DeletionFile file = found.get(i).file();
                if (file != null) {
                    FragmentFiles files = FragmentFiles.ofDeletions(List.of(file));
                    partial.add(new RowChange(
                            fragment,
                            new FragmentChange(fragment.fragment().id(), files, Map.of()),
                            found.get(i).positions(),
                            new RoaringBitmap()));
                } else if (!found.get(i).positions().isEmpty()) {
                    whole.add(fragment);
                }
            }
        }
        return new RemovedRows(whole, partial);
    }

    private static Found search(
            ReadContext context, Split split, @Nullable RowCondition condition, StartedFiles outputs) {
        RoaringBitmap positions = SplitRows.matching(context, split, condition, Integer.MAX_VALUE);
        boolean isPartial = !positions.isEmpty()
                && positions.getCardinality() < split.fragment().liveRows();
        return new Found(positions, isPartial ? outputs.deletions(positions) : null);
    }
}
