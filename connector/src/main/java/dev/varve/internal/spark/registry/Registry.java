package dev.varve.internal.spark.registry;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Where a catalog keeps its namespaces, and which folder each table's name stands for. A name is given as the list of its
 * parts within the catalog. An object serves one call from Spark, because it holds the session's settings.
 */
public interface Registry {
    /**
     * What a table's name stands for.
     *
     * @param options the options that Spark's own {@code CREATE TABLE} has stored with the name
     */
    record Entry(TableStore store, Map<String, String> options) {
        Entry(TableStore store) {
            this(store, Map.of());
        }

        /** Fails if the folder has lost its table. */
        Found found(List<String> name, Function<TableStore, Optional<TableVersion>> lookUp) {
            return new Found(
                    this,
                    lookUp.apply(store)
                            .orElseThrow(() -> VarveException.of(
                                    "VARVE_NOT_A_TABLE",
                                    "The name " + String.join(".", name) + " stands for "
                                            + store.paths().root() + ", but no table is there any more.",
                                    "Put the folder back, or remove the name with DROP TABLE.")));
        }
    }

    /** A table's entry, with its newest version. */
    record Found(Entry entry, TableVersion version) {}

    /** The properties of a namespace, or empty if there is no such namespace. */
    Optional<Map<String, String>> namespace(List<String> name);

    default boolean isNamespace(List<String> name) {
        return name.isEmpty() || namespace(name).isPresent();
    }

    /** The last parts of the names of the namespaces that are directly in another. */
    List<String> namespacesIn(List<String> parent);

    /** Stores all the properties of a namespace. This creates the namespace if it does not exist. */
    void saveNamespace(List<String> name, Map<String, String> properties);

    /** Whether a namespace has tables or views that are not Varve's, and that {@link #tablesIn} therefore leaves out. */
    default boolean holdsOtherFormats(List<String> namespace) {
        return false;
    }

    /** Fails if removing the namespace, once its tables are dropped, would destroy something else. */
    default void requireRemovable(List<String> namespace) {}

    /** Removes a namespace whose tables and namespaces are gone. Returns false if it has got new ones meanwhile. */
    boolean removeNamespace(List<String> name);

    /** The last parts of the names of the tables that are directly in a namespace. */
    List<String> tablesIn(List<String> namespace);

    /** Empty if no table has this name. The folder of an entry may have lost its table. */
    Optional<Entry> entry(List<String> name);

    /** Finds a table, and its newest version with {@code lookUp}. */
    default Optional<Found> find(List<String> name, Function<TableStore, Optional<TableVersion>> lookUp) {
        return entry(name).map(entry -> entry.found(name, lookUp));
    }

    /** Starts a quick test for a table. It may answer true for any name. */
    default BooleanSupplier mayBeTable(List<String> name) {
        return () -> true;
    }

    /** Whether this process has lately seen a table of this name. It asks nobody, and may answer false for any name. */
    default boolean wasTable(List<String> name) {
        return false;
    }

    /** The store at a location, with the catalog's file system settings. */
    TableStore storeAt(String location);

    /** The store for a new table that belongs to the catalog. Committing the table's first version gives it the name. */
    TableStore newTable(List<String> name);

    /** As {@link #newTable}, for an external table in the given folder. */
    TableStore newExternalTable(List<String> name, TableStore folder);

    /**
     * Gives a name to the table in a folder.
     *
     * @param takesOver whether the table may be one whose commits a jdbc catalog has decided so far
     */
    void register(List<String> name, TableStore folder, boolean takesOver);

    /** Removes a name, and leaves the table in its folder for anyone to use. */
    void unregister(List<String> name, Entry entry);

    /** Removes a name and deletes the table's folder. */
    void purge(List<String> name, Entry entry);

    void rename(List<String> from, Entry entry, List<String> to);

    static List<String> append(List<String> name, String last) {
        return Stream.concat(name.stream(), Stream.of(last)).toList();
    }

    static List<String> parent(List<String> name) {
        return name.subList(0, name.size() - 1);
    }

    static String last(List<String> name) {
        return name.get(name.size() - 1);
    }
}
