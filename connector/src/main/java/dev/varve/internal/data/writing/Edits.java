package dev.varve.internal.data.writing;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.commit.RowCounts;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.RowChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * The work of all tasks of a statement, in the form that a commit takes.
 *
 * @param emptied the fragments that lost all their rows
 */
public record Edits(List<NewFragment> added, List<RowChange> changes, List<LiveFragment> emptied, RowCounts counts) {
    /** {@code fragments} has the targets of the tasks by id. */
    public static Edits of(List<EditedRows> results, Map<Long, LiveFragment> fragments) {
        List<RowChange> changes = new ArrayList<>();
        List<LiveFragment> emptied = new ArrayList<>();
        long updated = 0;
        long deleted = 0;
        for (EditedRows result : results) {
            for (EditedRows.Updated each : result.updated()) {
                RoaringBitmap stayed = RoaringBitmap.andNot(each.touched(), each.moved());
                if (!stayed.isEmpty()) {
                    changes.add(new RowChange(
                            requireNonNull(fragments.get(each.change().fragmentId())),
                            each.change(),
                            stayed,
                            new RoaringBitmap()));
                }
                updated += each.rows();
            }
            for (EditedRows.Removed each : result.removed()) {
                LiveFragment fragment = requireNonNull(fragments.get(each.fragmentId()));
                if (each.file() == null) {
                    emptied.add(fragment);
                } else {
                    FragmentFiles files = FragmentFiles.ofDeletions(List.of(each.file()));
                    changes.add(new RowChange(
                            fragment,
                            new FragmentChange(each.fragmentId(), files, Map.of()),
                            each.rows(),
                            each.moved()));
                }
                deleted += each.rows().getLongCardinality() - each.moved().getLongCardinality();
            }
        }
        return new Edits(
                results.stream().flatMap(result -> result.added().stream()).toList(),
                changes,
                emptied,
                new RowCounts(results.stream().mapToLong(EditedRows::inserted).sum(), updated, deleted));
    }

    public boolean changesRows() {
        return !added.isEmpty() || counts.updated() + counts.deleted() > 0;
    }

    public RowDelta as(OperationKind operation, ReadSet read) {
        return new RowDelta(operation, added, changes, emptied, read, counts);
    }
}
