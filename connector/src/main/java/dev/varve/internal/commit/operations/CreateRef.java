package dev.varve.internal.commit.operations;

import dev.varve.VarveException;
import dev.varve.internal.commit.DefinitionCheck;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableVersion;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Creates a tag or a branch at a snapshot. For a branch, the caller must have checked the snapshot's rows against the
 * constraints of the base version.
 */
public record CreateRef(String name, Ref.Kind kind, long snapshotId) implements Operation {
    private static final Pattern NAME = Pattern.compile("(?![-+]?[0-9]+$)[^\\p{Cntrl}\\s]{1,255}");

    @Override
    public List<VersionPrecondition> preconditions(TableVersion base, String ref) {
        return List.of(VersionPrecondition.sameRef(base, name));
    }

    @Override
    public void applyTo(VersionBuilder next) {
        if (!NAME.matcher(name).matches()) {
            throw VarveException.of(
                    "VARVE_INVALID_REF",
                    "'" + name + "' cannot name a branch or a tag.",
                    "Use 1 to 255 characters without spaces, and not a number, which would be read as a version.");
        }
        if (next.refs().containsKey(name)) {
            throw VarveException.of(
                    "VARVE_REF_EXISTS",
                    "The table at " + next.store().paths().root() + " has a branch or tag named '" + name
                            + "' already.",
                    "Choose another name, or delete that one first.");
        }
        if (kind == Ref.Kind.BRANCH) {
            DefinitionCheck.checkNoRuleWasAdded(next);
        }
        next.refs().put(name, new Ref(kind, KeptSnapshots.find(next, snapshotId)));
    }
}
