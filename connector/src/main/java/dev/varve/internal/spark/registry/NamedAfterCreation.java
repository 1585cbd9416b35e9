package dev.varve.internal.spark.registry;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.Registration;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionPublisher;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a new table its name right after its first version is committed in its folder. If a process dies in between, it
 * leaves a folder without a name, and never a name without a table.
 *
 * @param addName stores the name, and returns false if the name is taken
 */
record NamedAfterCreation(List<String> name, boolean isExternal, BooleanSupplier addName) implements Registration {
    @Override
    public boolean publish(
            TableStore store, @Nullable TableVersion parent, TableVersion version, VersionPublisher folder) {
        boolean published = folder.publish(version);
        if (!published || parent != null) {
            return published;
        }
        try {
            if (addName.getAsBoolean()) {
                return true;
            }
            store.withdrawFirstVersion();
        } catch (Exception e) {
            // Spark's metastore client throws checked exceptions without declaring them.
            throw Registration.nameUnknown(store.paths().root(), e);
        }
        throw taken(name);
    }

    static VarveException taken(List<String> name) {
        return ErrorKind.TABLE_EXISTS.error(
                "The catalog already has a table " + String.join(".", name) + ".", "Choose another name.");
    }
}
