package dev.varve.internal.commit;

import dev.varve.internal.format.ManifestEntry;
import dev.varve.internal.format.NewFragment;
import dev.varve.internal.format.TableVersion;
import dev.varve.internal.storage.ImportLedger;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Adds the fragments of an import. It conflicts only with a change to what the branch has imported.
 *
 * @param ledgerId the ledger file that records this import
 */
public record Import(List<NewFragment> added, long ledgerId) implements Operation {
    @Override
    public void applyTo(NextVersion next) {
        Function<TableVersion, Optional<Long>> ledger =
                version -> version.snapshot(next.context().ref())
                        .map(snapshot -> snapshot.transactions().get(ImportLedger.TRANSACTION));
        Predicate<TableVersion> differs = version -> !ledger.apply(version).equals(ledger.apply(next.base()));
        if (differs.test(next.head())) {
            throw Conflicts.withFirst(
                    next.store(), next.base(), next.head(), differs, "imported files, or undid an import");
        }
        DefinitionDrift.checkValuesFit(next);
        RowEdit edit = RowEdit.ofBranch(next);
        edit.add(added, ManifestEntry.Stamp.inherited(null));
        edit.recordImports(ledgerId);
        edit.finishWrite("import");
    }
}
