package dev.varve.internal.spark.registry;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.varve.VarveException;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.Pending;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/**
 * The registry of the type {@code folder}. A namespace is a folder. So is a table: the folder holds the table, or else a
 * {@link TableLink} to it.
 */
final class FolderRegistry implements Registry {
    private static final String PROPERTIES_FILE = "_namespace.json";
    private static final ObjectMapper JSON = new ObjectMapper();

    private final SparkSession spark;
    private final Configuration configuration;
    private final FileSystem fs;
    private final Path root;
    private final boolean caseSensitive;

    FolderRegistry(SparkSession spark, String location, Map<String, String> options) {
        this.spark = spark;
        TableStore top = Sessions.store(spark, location, options);
        configuration = top.conf();
        root = new Path(top.paths().root());
        fs = FileSystems.of(root, configuration);
        caseSensitive = SessionInternals.isCaseSensitive(spark);
    }

    @Override
    public Optional<Map<String, String>> namespace(List<String> name) {
        if (!isNamespace(name)) {
            return Optional.empty();
        }
        Path file = new Path(folder(name), PROPERTIES_FILE);
        try (InputStream in = fs.open(file)) {
            return Optional.of(JSON.readValue(in, new TypeReference<TreeMap<String, String>>() {}));
        } catch (IOException e) {
            if (TableFiles.isAbsence(fs, file, e)) {
                return Optional.of(Map.of());
            }
            throw TableFiles.failure("read", file, e);
        }
    }

    /** Whether the name is a folder that is neither a table nor inside one. */
    @Override
    public boolean isNamespace(List<String> name) {
        return name.isEmpty()
                || (isFolder(folder(name))
                        && IntStream.rangeClosed(1, name.size())
                                .allMatch(
                                        length -> entry(name.subList(0, length)).isEmpty()));
    }

    @Override
    public List<String> namespacesIn(List<String> parent) {
        return list(parent, false);
    }

    @Override
    public void saveNamespace(List<String> name, Map<String, String> properties) {
        TableFolders.requireNoLocation(name, properties);
        Path file = new Path(folder(name), PROPERTIES_FILE);
        try (OutputStream out = fs.create(file, true)) {
            out.write(JSON.writeValueAsBytes(properties));
        } catch (IOException | FSError e) {
            throw TableFiles.failure("write", file, e);
        }
    }

    /** Files that are not Varve's stay, and so do their folders. */
    @Override
    public boolean removeNamespace(List<String> name) {
        Path folder = folder(name);
        TableFolders.clearDropped(fs, folder);
        try {
            fs.delete(new Path(folder, PROPERTIES_FILE), false);
            TableFolders.deleteIfEmpty(fs, folder);
        } catch (IOException e) {
            throw TableFiles.failure("remove", folder, e);
        }
        return true;
    }

    @Override
    public List<String> tablesIn(List<String> namespace) {
        return list(namespace, true);
    }

    @Override
    public Optional<Entry> entry(List<String> name) {
        return search(name, this::entryAt);
    }

    @Override
    public Optional<Found> find(List<String> name, Function<TableStore, Optional<TableVersion>> lookUp) {
        return search(name, folder -> {
            TableStore store = at(folder);
            return lookUp.apply(store)
                    .map(version -> new Found(new Entry(store), version))
                    .or(() -> new TableLink(store).target().map(Entry::new).map(entry -> entry.found(name, lookUp)));
        });
    }

    /** Looks only at the folder that is spelled exactly like the name. */
    @Override
    public BooleanSupplier mayBeTable(List<String> name) {
        TableFiles files = at(FolderNames.descendant(root, name)).files();
        return files.start(() -> files.isFolder(TablePaths.METADATA))::get;
    }

    @Override
    public boolean wasTable(List<String> name) {
        return at(FolderNames.descendant(root, name)).lastSeen().isPresent();
    }

    @Override
    public TableStore storeAt(String location) {
        return TableStore.at(location, configuration);
    }

    @Override
    public TableStore newTable(List<String> name) {
        TableStore store = at(folder(name));
        // The table's own folder is its name, unless an external table has got that name while this one was written.
        return store.with(new NamedAfterCreation(name, false, () -> !new TableLink(store).exists()));
    }

    @Override
    public TableStore newExternalTable(List<String> name, TableStore folder) {
        TableLink link = vacantLink(name, folder);
        return folder.with(new NamedAfterCreation(name, true, () -> link.create(folder)));
    }

    @Override
    public void register(List<String> name, TableStore folder, boolean takesOver) {
        TableLink link = vacantLink(name, folder);
        HandOvers.takeBackIf(takesOver, spark, folder);
        if (!link.create(folder)) {
            throw NamedAfterCreation.taken(name);
        }
    }

    @Override
    public void unregister(List<String> name, Entry entry) {
        if (!entry.store().registration().isExternal()) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot unregister " + String.join(".", name)
                            + ": in a catalog of the type folder, the table's own folder is its name.",
                    "Register the folder in the other catalog, and stop using this name. Or move the folder out of the warehouse.");
        }
        new TableLink(at(folder(name))).delete();
    }

    @Override
    public void purge(List<String> name, Entry entry) {
        TableFolders.requireNotHeldElsewhere(entry.store());
        if (entry.store().registration().isExternal()) {
            TableFolders.dropIfPresent(entry.store());
            unregister(name, entry);
        } else {
            TableFolders.drop(entry.store());
        }
    }

    @Override
    public void rename(List<String> from, Entry entry, List<String> to) {
        if (entry.store().registration().isExternal()) {
            register(to, entry.store(), false);
            unregister(from, entry);
        } else {
            TableFolders.requireNotHeldElsewhere(entry.store());
            TableFolders.move(entry.store(), at(folder(to)));
        }
    }

    private TableLink vacantLink(List<String> name, TableStore target) {
        if (TableFolders.isWithin(new Path(target.paths().root()), root)) {
            throw VarveException.of(
                    "VARVE_LOCATION_IN_USE",
                    "Cannot use " + target.paths().root() + " as the location of " + String.join(".", name)
                            + ": it is in this catalog's warehouse, where each folder already is a name.",
                    "Leave the location out, or choose a folder outside " + root + ".");
        }
        TableStore folder = at(folder(name));
        TableFolders.requireVacant(String.join(".", name), folder);
        return new TableLink(folder);
    }

    /** Looks in the folder that is spelled like the name, and then in one that differs only in letter case. */
    private <T> Optional<T> search(List<String> name, Function<Path, Optional<T>> lookIn) {
        Path exact = FolderNames.descendant(root, name);
        return lookIn.apply(exact)
                .or(() -> caseSensitive
                        ? Optional.empty()
                        : Optional.of(folder(name))
                                .filter(other -> !other.equals(exact))
                                .flatMap(lookIn));
    }

    private Optional<Entry> entryAt(Path folder) {
        TableStore store = at(folder);
        Pending<Optional<TableStore>> linked = store.files().start(new TableLink(store)::target);
        return (store.exists() ? Optional.of(store) : linked.get()).map(Entry::new);
    }

    /** Lists the tables directly in a namespace if {@code tables} is true, and otherwise the namespaces. */
    private List<String> list(List<String> namespace, boolean tables) {
        List<String> names = new ArrayList<>();
        ParallelReads.forEach(
                folders(folder(namespace)).toList(),
                path -> at(path).exists() || new TableLink(at(path)).exists(),
                (path, isTable) -> {
                    if (isTable == tables) {
                        names.add(FolderNames.nameOf(path));
                    }
                });
        return names;
    }

    private TableStore at(Path folder) {
        return storeAt(folder.toString());
    }

    /**
     * Finds the folder of a name. Unless the session is case-sensitive, a part that has no exact match may match a
     * folder in another letter case.
     */
    private Path folder(List<String> name) {
        Path folder = root;
        boolean exists = true;
        for (String part : name) {
            Path exact = FolderNames.child(folder, part);
            Optional<Path> found = caseSensitive || !exists || isFolder(exact)
                    ? Optional.of(exact)
                    : folders(folder)
                            .filter(path -> FolderNames.nameOf(path).equalsIgnoreCase(part))
                            .findFirst();
            exists &= found.isPresent();
            folder = found.orElse(exact);
        }
        return folder;
    }

    private Stream<Path> folders(Path parent) {
        return TableFolders.children(fs, parent).stream()
                .filter(FileStatus::isDirectory)
                .map(status -> status.getPath().getName())
                .filter(name -> !name.startsWith(".") && !name.startsWith("_") && !name.contains(":"))
                .map(name -> new Path(parent, name));
    }

    @SuppressWarnings("deprecation")
    private boolean isFolder(Path path) {
        try {
            return fs.isDirectory(path);
        } catch (IOException e) {
            throw TableFiles.failure("read", path, e);
        }
    }
}
