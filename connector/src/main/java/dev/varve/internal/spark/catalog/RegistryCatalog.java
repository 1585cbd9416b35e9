package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.spark.catalyst.QueryLocal;
import dev.varve.internal.spark.catalyst.SparkCaller;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.spark.registry.Registry;
import dev.varve.internal.spark.registry.TableFolders;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The tables of a {@link Registry}, as a Spark catalog. Each query asks for the newest commit. */
@SuppressWarnings("deprecation")
public class RegistryCatalog extends NamespaceCatalog implements SparkConstraints.OfCatalog {
    /**
     * The tables with schema changes that are not committed yet. For {@code WITH SCHEMA EVOLUTION}, Spark alters a
     * table while it analyzes the statement, and then loads the table again.
     */
    private final QueryLocal<Identifier, VarveTable> evolved = new QueryLocal<>();

    @Override
    public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
        return requireNamespace(namespace).tablesIn(List.of(namespace)).stream()
                .sorted()
                .map(table -> Identifier.of(namespace, table))
                .toArray(Identifier[]::new);
    }

    @Override
    public Table loadTable(Identifier name) throws NoSuchTableException {
        Optional<Table> pending = evolved.values().map(tables -> tables.get(name));
        return pending.isPresent() ? pending.get() : load(name, Map.of());
    }

    @Override
    public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges) throws NoSuchTableException {
        Table table = loadTable(name);
        return privileges.equals(Set.of(TableWritePrivilege.DELETE)) && table instanceof VarveTable varveTable
                ? new VarveTable(varveTable.named(), VarveTable.Route.DELETE_TARGET)
                : table;
    }

    @Override
    public Table loadTable(Identifier name, String version) throws NoSuchTableException {
        return load(name, Map.of("versionAsOf", version));
    }

    @Override
    public Table loadTable(Identifier name, long micros) throws NoSuchTableException {
        return load(name, Map.of("timestampAsOf", Micros.instant(micros).toString()));
    }

    /** If the statement's {@code LOCATION} holds a table, this registers that table. */
    @Override
    public Table createTable(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        Optional<TableStore> existing =
                location(registry(), properties).filter(folder -> schema.isEmpty() || folder.exists());
        try {
            if (existing.isEmpty()) {
                return VarveTable.target(((NewTable) stageCreate(name, schema, partitioning, properties)).commit());
            }
            String shown = display(names(name));
            TableState table = TableState.latest(shown, existing.get());
            PathTables.requireColumns(table, schema);
            DeclaredLayout.of(partitioning).requireOf(table, DeclaredProperties.ofStatement(shown, properties));
            return VarveTable.target(register(names(name), table.store().paths().root(), false));
        } catch (VarveException e) {
            if (ErrorKind.TABLE_EXISTS.matches(e) && tableExists(name)) {
                throw new TableAlreadyExistsException(name);
            }
            throw e;
        }
    }

    @Override
    public StagedTable stageCreate(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        if (registry().entry(names(name)).isPresent()) {
            throw new TableAlreadyExistsException(name);
        }
        return stage(name, null, schema, partitioning, properties);
    }

    @Override
    public StagedTable stageReplace(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws NoSuchTableException, NoSuchNamespaceException {
        return stage(name, resolve(name).wholeTable(), schema, partitioning, properties);
    }

    @Override
    public StagedTable stageCreateOrReplace(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws NoSuchNamespaceException {
        return stage(name, find(names(name)).orElse(null), schema, partitioning, properties);
    }

    @Override
    public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
        if (SparkCaller.isEvolvingSchema() && loadTable(name) instanceof VarveTable table) {
            VarveTable changed = table.evolved(TableChanges.evolve(table.state(), changes));
            evolved.values().orElseThrow().put(name, changed);
            return changed;
        }
        return VarveTable.target(
                TableChanges.apply(SparkSession.active(), resolve(name).wholeTable(), changes));
    }

    @Override
    public boolean tableExists(Identifier name) {
        Registry registry = registry();
        return registry.entry(names(name)).isPresent()
                || finder(registry)
                        .part(names(name))
                        .filter(found -> found.branch()
                                .map(found.table().version().refs()::containsKey)
                                .orElse(true))
                        .isPresent();
    }

    @Override
    public boolean dropTable(Identifier name) {
        return drop(name, false);
    }

    @Override
    public boolean purgeTable(Identifier name) {
        return drop(name, true);
    }

    @Override
    public void renameTable(Identifier from, Identifier given)
            throws NoSuchTableException, TableAlreadyExistsException {
        ResolvedName found = resolve(from);
        found.requireOwnName();
        // Spark passes the new name as the user typed it. It may or may not include a namespace and this catalog.
        List<String> to = names(given);
        if (to.size() == 1) {
            to = Registry.append(List.of(from.namespace()), given.name());
        } else if (to.size() > names(from).size() && to.get(0).equalsIgnoreCase(name())) {
            to = to.subList(1, to.size());
        }
        Registry registry = registry();
        if (registry.entry(to).isPresent()) {
            throw new TableAlreadyExistsException(given);
        }
        requireOutsideTables(registry, Registry.parent(to));
        registry.rename(names(from), new Registry.Entry(found.table().store(), found.stored()), to);
    }

    /** The newest version of a table, by its name within this catalog. */
    public Optional<TableState> find(List<String> name) {
        return finder(registry()).table(name).map(ResolvedName::wholeTable);
    }

    /** The names of the tables in a namespace and in the namespaces within it. Fails if there is no such namespace. */
    public List<List<String>> tablesUnder(List<String> namespace) {
        Registry registry = registry();
        if (!registry.isNamespace(namespace)) {
            throw VarveException.of(
                    "VARVE_INVALID_NAME",
                    "There is no namespace " + display(namespace) + ".",
                    "Choose one from SHOW NAMESPACES.");
        }
        return Stream.concat(
                        registry.tablesIn(namespace).stream().sorted().map(table -> Registry.append(namespace, table)),
                        registry.namespacesIn(namespace).stream()
                                .sorted()
                                .flatMap(inner -> tablesUnder(Registry.append(namespace, inner)).stream()))
                .toList();
    }

    /** Returns the store for a new table of this name. Fails if the name is inside a table, or its folder holds other files. */
    public TableStore vacancy(List<String> name) {
        Registry registry = registry();
        requireOutsideTables(registry, Registry.parent(name));
        TableStore store = registry.newTable(name);
        TableFolders.requireVacant(display(name), store);
        return store;
    }

    /**
     * Gives a name to the table at a location, and returns the table.
     *
     * @param takesOver whether the table may be one whose commits a jdbc catalog has decided so far
     */
    public TableState register(List<String> name, String location, boolean takesOver) {
        Registry registry = registry();
        if (registry.entry(name).isPresent()) {
            throw ErrorKind.TABLE_EXISTS.error(
                    "Cannot register " + location + " as " + display(name) + ": a table has that name.",
                    "Choose another name.");
        }
        TableStore folder = registry.storeAt(location);
        folder.latest();
        TableFolders.requireOutsideTables(display(name), folder);
        requireOutsideTables(registry, Registry.parent(name));
        registry.register(name, folder, takesOver);
        return find(name).orElseThrow(() -> TableStore.replaced(location));
    }

    /** Removes a table's name, and returns the location at which the table stays. Empty if there is no such table. */
    public Optional<String> unregister(List<String> name) {
        Registry registry = registry();
        return registry.entry(name).map(entry -> {
            registry.unregister(name, entry);
            return entry.store().paths().root();
        });
    }

    Optional<ResolvedName> lookUp(List<String> name) {
        return finder(registry()).any(name);
    }

    protected static List<String> names(Identifier name) {
        return Registry.append(List.of(name.namespace()), name.name());
    }

    private ResolvedName.Finder finder(Registry registry) {
        return new ResolvedName.Finder(registry, this::display, TableStore::latestIfExists);
    }

    private ResolvedName resolve(Identifier name) throws NoSuchTableException {
        return lookUp(names(name)).orElseThrow(() -> new NoSuchTableException(name));
    }

    private boolean drop(Identifier name, boolean purge) {
        Registry registry = registry();
        boolean dropped = drop(registry, names(name), purge);
        if (!dropped) {
            finder(registry).part(names(name)).ifPresent(ResolvedName::requireOwnName);
        }
        return dropped;
    }

    private Table load(Identifier name, Map<String, String> timeTravel) throws NoSuchTableException {
        // Unless it is pinned, the table is looked up once more before it is read.
        ResolvedName found = new ResolvedName.Finder(
                        registry(),
                        this::display,
                        timeTravel.isEmpty() ? TableStore::glanceAtLatest : TableStore::latestIfExists)
                .any(names(name))
                .orElseThrow(() -> new NoSuchTableException(name));
        Options options = Options.forRead(found.addOptionsTo(timeTravel));
        NamedTable named = NamedTable.of(SparkSession.active(), found.table(), options, !SparkLine.RELOADS_TABLES);
        return PathTables.open(named, found.systemTable(), VarveTable.Route.VARVE_CATALOG);
    }

    private NewTable stage(
            Identifier identifier,
            @Nullable TableState replaced,
            StructType schema,
            Transform[] partitioning,
            Map<String, String> properties) {
        List<String> name = names(identifier);
        String shown = display(name);
        NewTable.Declaration declaration = new NewTable.Declaration(
                SparkTypes.fields(schema),
                DeclaredLayout.of(partitioning),
                DeclaredProperties.ofStatement(shown, properties));
        Registry registry = registry();
        requireOutsideTables(registry, Registry.parent(name));
        Optional<TableStore> location = location(registry, properties);
        if (replaced != null) {
            if (location.filter(given -> !given.paths().equals(replaced.store().paths()))
                    .isPresent()) {
                throw DeclaredProperties.locationRefused(shown);
            }
            return new NewTable(SparkSession.active(), shown, replaced.store(), replaced.version(), declaration);
        }
        location.ifPresent(folder -> requireNoTableAt(shown, folder));
        TableStore store = location.map(folder -> registry.newExternalTable(name, folder))
                .orElseGet(() -> registry.newTable(name));
        return new NewTable(SparkSession.active(), shown, store, null, declaration);
    }

    private static void requireNoTableAt(String name, TableStore folder) {
        if (folder.exists()) {
            throw VarveException.of(
                    "VARVE_LOCATION_IN_USE",
                    "Cannot create " + name + " at " + folder.paths().root() + ": a table is there already.",
                    "To register that table, call register_table, or run CREATE TABLE without OR REPLACE and AS SELECT.");
        }
        TableFolders.requireOutsideTables(name, folder);
    }

    private static Optional<TableStore> location(Registry registry, Map<String, String> properties) {
        return Optional.ofNullable(properties.get(TableCatalog.PROP_LOCATION)).map(registry::storeAt);
    }
}
