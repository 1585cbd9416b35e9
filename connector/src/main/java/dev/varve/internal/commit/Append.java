package dev.varve.internal.commit;

import dev.varve.internal.format.ManifestEntry;
import dev.varve.internal.format.NewFragment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Adds fragments.
 *
 * @param read what a {@code MERGE} that only inserts has read; absent for a plain append, which conflicts with no change to data
 */
public record Append(List<NewFragment> added, @Nullable ReadSet read) implements Operation {
    static final String OPERATION = "append";

    @Override
    public Optional<Footprint> footprint() {
        return Optional.ofNullable(read).map(set -> Footprint.ofStatement(set, List.of(), List.of()));
    }

    @Override
    public void applyTo(NextVersion next) {
        DefinitionDrift.checkValuesFit(next);
        RowEdit edit = RowEdit.ofBranch(next);
        edit.add(added, ManifestEntry.Stamp.inherited(null));
        edit.finishWrite(OPERATION);
    }
}
