package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.table.ImportedSources;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Adds the fragments of an import. It fails if another commit imported files to the branch, or undid an import.
 *
 * @param ledgerId the ledger file that records this import
 */
public record Import(List<NewFragment> added, long ledgerId) implements Operation {
    @Override
    public void applyTo(VersionBuilder next) {
        Function<TableVersion, Optional<Long>> ledger =
                version -> version.snapshot(next.context().ref())
                        .map(snapshot -> snapshot.transactions().get(ImportedSources.TRANSACTION));
        Predicate<TableVersion> differs = version -> !ledger.apply(version).equals(ledger.apply(next.base()));
        if (differs.test(next.head())) {
            throw ConflictErrors.withFirstVersion(
                    next.store(), next.base(), next.head(), differs, "imported files, or undid an import");
        }
        DefinitionCheck.checkValuesFit(next);
        SnapshotBuilder builder = SnapshotBuilder.ofBranch(next);
        builder.add(added, Stamp.inherited(null));
        builder.recordImports(ledgerId);
        builder.finishWrite(OperationKind.IMPORT);
    }
}
