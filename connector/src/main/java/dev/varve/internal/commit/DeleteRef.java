package dev.varve.internal.commit;

import dev.varve.VarveException;
import dev.varve.internal.format.Ref;
import dev.varve.internal.format.TableVersion;
import java.util.List;

/** Deletes a tag, or a branch other than main. */
public record DeleteRef(String name, Ref.Kind kind) implements Operation {
    @Override
    public List<Requirement> requirements(TableVersion base, String ref) {
        return List.of(Requirement.sameRef(base, name));
    }

    @Override
    public void applyTo(NextVersion next) {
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
