package dev.varve.internal.commit;

import dev.varve.internal.format.ManifestEntry;
import dev.varve.internal.format.NewFragment;
import dev.varve.internal.format.TableDefinition;
import dev.varve.internal.format.TableVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes version 0, with or without rows.
 *
 * @param ledgerId the ledger file that records the rows, if they are imported
 */
public record CreateTable(
        TableDefinition definition,
        List<NewFragment> added,
        @Nullable Long ledgerId) implements Operation {
    public CreateTable(TableDefinition definition, List<NewFragment> added) {
        this(definition, added, null);
    }

    @Override
    public void applyTo(NextVersion next) {
        if (!next.context().ref().equals(TableVersion.MAIN)) {
            throw RefErrors.notMain("created", next);
        }
        next.define(definition.layout(), definition.properties(), definition.counters());
        RowEdit edit = RowEdit.ofNothing(next, null);
        edit.add(added, ManifestEntry.Stamp.inherited(null));
        if (ledgerId != null) {
            edit.recordImports(ledgerId);
        }
        edit.finishWrite("create");
    }
}
