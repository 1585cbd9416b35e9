package dev.varve.internal.commit;

import dev.varve.internal.format.ManifestEntry;
import dev.varve.internal.format.NewFragment;
import java.util.List;

/** Adds fragments. It conflicts with no change to rows, unless it is wrapped in {@link AfterReading}. */
public record Append(List<NewFragment> added) implements Operation {
    static final String OPERATION = "append";

    @Override
    public void applyTo(NextVersion next) {
        DefinitionDrift.checkValuesFit(next);
        RowEdit edit = RowEdit.ofBranch(next);
        edit.add(added, ManifestEntry.Stamp.inherited(null));
        edit.finishWrite(OPERATION);
    }
}
