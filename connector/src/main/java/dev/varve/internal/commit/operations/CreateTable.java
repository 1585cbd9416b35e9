package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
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
    public void applyTo(VersionBuilder next) {
        if (!next.context().ref().equals(TableVersion.MAIN)) {
            throw next.notOnMain("created");
        }
        next.define(definition);
        SnapshotBuilder builder = SnapshotBuilder.ofEmptyMain(next, null);
        builder.add(added, Stamp.inherited(null));
        if (ledgerId != null) {
            builder.recordImports(ledgerId);
        }
        builder.finishWrite(OperationKind.CREATE);
    }

    @Override
    public boolean createsTable() {
        return true;
    }
}
