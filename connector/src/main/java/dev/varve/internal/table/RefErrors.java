package dev.varve.internal.table;

import dev.varve.VarveException;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The errors for a branch or tag that does not exist or cannot be written. */
public final class RefErrors {
    private RefErrors() {}

    public static VarveException absent(TableStore store, TableVersion version, String name, Ref.Kind kind) {
        String noun = kind.name().toLowerCase(Locale.ROOT);
        List<String> names = version.refs().entrySet().stream()
                .filter(ref -> ref.getValue().kind() == kind)
                .map(Map.Entry::getKey)
                .toList();
        return VarveException.of(
                "VARVE_NO_SUCH_REF",
                "The table at " + store.paths().root() + " has no " + noun + " '" + name + "'"
                        + (version.refs().containsKey(name)
                                ? ", although a ref of the other kind has that name."
                                : "."),
                names.isEmpty() ? "Create it first." : "Choose one of " + names + ".");
    }

    public static VarveException outdated(TableStore store, String branch) {
        return VarveException.of(
                "VARVE_OUTDATED_BRANCH",
                "The branch '" + branch + "' of " + store.paths().root()
                        + " holds rows from before the table was replaced or its time columns changed, so it can only be read.",
                "Create a new branch from main.");
    }
}
