package dev.varve.internal.commit.operations;

import dev.varve.VarveException;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.RefErrors;
import java.util.List;

/** Deletes a tag, or a branch other than main. */
public record DeleteRef(String name, Ref.Kind kind) implements Operation {
    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return List.of(VersionPrecondition.sameRef(base, name));
    }

    @Override
    public void applyTo(VersionBuilder next) {
        if (name.equals(TableVersion.MAIN)) {
            throw VarveException.of(
                    "VARVE_INVALID_REF",
                    "The main branch of " + next.store().paths().root() + " cannot be deleted.",
                    "Truncate or drop the table instead.");
        }
        Ref removed = next.refs().remove(name);
        if (removed == null || removed.kind() != kind) {
            throw RefErrors.absent(next.store(), next.head(), name, kind);
        }
    }
}
