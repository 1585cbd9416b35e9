package dev.varve.internal.spark.catalog;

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
import dev.varve.internal.table.TableState;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** The folder tree behind a catalog: a namespace is a folder, and a table is a folder that holds a table. */
public final class Warehouse {
    private static final String PROPERTIES_FILE = "_namespace.json";
    private static final Pattern UNSAFE = Pattern.compile("[%/\\\\:\\p{Cntrl}]|^[._]");
    private static final Pattern ESCAPE = Pattern.compile("%([0-9A-F]{2})");
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Configuration configuration;
    private final FileSystem fs;
    private final Path root;
    private final boolean caseSensitive;

    public Warehouse(SparkSession spark, String location, Map<String, String> options) {
        TableStore top = Sessions.store(spark, location, options);
        configuration = top.conf();
        root = new Path(top.paths().root());
        fs = FileSystems.of(root, configuration);
        caseSensitive = SessionInternals.isCaseSensitive(spark);
    }

    /** Returns the store for this name. The table need not exist. */
    public TableStore store(List<String> names) {
        TableStore exact = exactStore(names);
        return caseSensitive || exact.exists() ? exact : at(folder(names));
    }

    /** Finds the newest version of a table with {@code lookUp}. The name is matched as in {@link #store}. */
    Optional<TableState> find(
            String shownName, List<String> names, Function<TableStore, Optional<TableVersion>> lookUp) {
        Function<TableStore, Optional<TableState>> state = store ->
                lookUp.apply(store).map(version -> new TableState(shownName, store, version, TableVersion.MAIN, false));
        TableStore exact = exactStore(names);
        return state.apply(exact)
                .or(() -> caseSensitive
                        ? Optional.empty()
                        : Optional.of(at(folder(names)))
                                .filter(other -> !other.paths().equals(exact.paths()))
                                .flatMap(state));
    }

    /** Whether this process has lately seen a table of this name. It does not ask storage. */
    boolean wasTable(List<String> names) {
        return exactStore(names).lastSeen().isPresent();
    }

    /** Starts a quick test for a table whose folder is spelled exactly like the name. */
    Pending<Boolean> mayBeTable(List<String> names) {
        TableFiles files = exactStore(names).files();
        return files.start(() -> files.isFolder(TablePaths.METADATA));
    }

    /** Whether the name is a folder that is neither a table nor inside one. */
    public boolean isNamespace(List<String> names) {
        return names.isEmpty()
                || (isFolder(folder(names)) && enclosingTable(names).isEmpty());
    }

    /** Returns the shortest prefix of the name that is a table. The whole name counts as a prefix. */
    public Optional<List<String>> enclosingTable(List<String> names) {
        return IntStream.rangeClosed(1, names.size())
                .mapToObj(length -> names.subList(0, length))
                .filter(prefix -> store(prefix).exists())
                .findFirst();
    }

    /** Lists the tables directly in a namespace if {@code tables} is true, and otherwise the namespaces. */
    public List<String> list(List<String> namespace, boolean tables) {
        List<String> names = new ArrayList<>();
        ParallelReads.forEach(folders(folder(namespace)).toList(), path -> at(path).exists(), (path, isTable) -> {
            if (isTable == tables) {
                names.add(name(path));
            }
        });
        return names.stream().sorted().toList();
    }

    public Map<String, String> properties(List<String> namespace) {
        Path file = new Path(folder(namespace), PROPERTIES_FILE);
        try (InputStream in = fs.open(file)) {
            return JSON.readValue(in, new TypeReference<TreeMap<String, String>>() {});
        } catch (IOException e) {
            if (TableFiles.isAbsence(fs, file, e)) {
                return new TreeMap<>();
            }
            throw TableFiles.failure("read", file, e);
        }
    }

    /** Stores a namespace's properties. This creates the namespace if it does not exist. */
    public void save(List<String> namespace, Map<String, String> properties) {
        Path file = new Path(folder(namespace), PROPERTIES_FILE);
        try (OutputStream out = fs.create(file, true)) {
            out.write(JSON.writeValueAsBytes(properties));
        } catch (IOException | FSError e) {
            throw TableFiles.failure("write", file, e);
        }
    }

    /** Removes a namespace and the tables under it. Files that are not Varve's stay, and so do their folders. */
    public void dropNamespace(List<String> namespace) {
        list(namespace, true).forEach(table -> dropTable(append(namespace, table)));
        list(namespace, false).forEach(inner -> dropNamespace(append(namespace, inner)));
        Path folder = folder(namespace);
        TableFolders.clearDropped(fs, folder);
        try {
            fs.delete(new Path(folder, PROPERTIES_FILE), false);
            if (TableFolders.children(fs, folder).isEmpty()) {
                fs.delete(folder, false);
            }
        } catch (IOException e) {
            throw TableFiles.failure("remove", folder, e);
        }
    }

    public void dropTable(List<String> names) {
        TableFolders.drop(store(names));
    }

    public void renameTable(List<String> from, List<String> to) {
        TableFolders.move(store(from), store(to));
    }

    public static List<String> append(List<String> names, String last) {
        return Stream.concat(names.stream(), Stream.of(last)).toList();
    }

    private TableStore exactStore(List<String> names) {
        return at(names.stream().reduce(root, Warehouse::child, (a, b) -> b));
    }

    private TableStore at(Path folder) {
        return TableStore.at(folder.toString(), configuration);
    }

    /**
     * Finds the folder of a name. Unless the session is case-sensitive, a part that has no exact match may match a
     * folder in another letter case.
     */
    private Path folder(List<String> names) {
        Path folder = root;
        boolean exists = true;
        for (String name : names) {
            Path exact = child(folder, name);
            Optional<Path> found = caseSensitive || !exists || isFolder(exact)
                    ? Optional.of(exact)
                    : folders(folder)
                            .filter(path -> name(path).equalsIgnoreCase(name))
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

    /** Escapes the characters that would make the name refer to another folder, or to a hidden one. */
    private static Path child(Path parent, String name) {
        if (name.isEmpty()) {
            throw VarveException.of(
                    "VARVE_INVALID_NAME",
                    "A table or namespace under " + parent + " has an empty name.",
                    "Give it a name.");
        }
        return new Path(
                parent,
                UNSAFE.matcher(name)
                        .replaceAll(match -> String.format(
                                Locale.ROOT, "%%%02X", (int) match.group().charAt(0))));
    }

    private static String name(Path folder) {
        return ESCAPE.matcher(folder.getName())
                .replaceAll(
                        match -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 16))));
    }
}
