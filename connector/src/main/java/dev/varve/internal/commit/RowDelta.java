package dev.varve.internal.commit;

import dev.varve.internal.format.LiveFragment;
import dev.varve.internal.format.ManifestEntry;
import dev.varve.internal.format.NewFragment;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The result of an {@code UPDATE}, {@code DELETE} or {@code MERGE}.
 *
 * @param operation {@code update}, {@code delete} or {@code merge}
 * @param added the inserted and the moved rows
 * @param changes several may name one fragment
 * @param removed fragments that are deleted whole, without having been read
 */
public record RowDelta(
        String operation,
        List<NewFragment> added,
        List<RowChange> changes,
        List<LiveFragment> removed,
        ReadSet read,
        RowCounts counts)
        implements Operation {

    public RowDelta {
        if (!Set.of("update", "delete", "merge").contains(operation)) {
            throw new IllegalArgumentException("'" + operation + "' is not update, delete or merge");
        }
    }

    @Override
    public Optional<Footprint> footprint() {
        return Optional.of(Footprint.ofStatement(read, changes, removed));
    }

    @Override
    public void applyTo(NextVersion next) {
        DefinitionDrift.checkValuesFit(next);
        ManifestEntry.Stamp stamp = ManifestEntry.Stamp.inherited(null);
        RowEdit edit = RowEdit.ofBranch(next);
        edit.change(changes, removed, stamp);
        edit.add(added, stamp);
        edit.finishWrite(operation, counts);
    }
}
