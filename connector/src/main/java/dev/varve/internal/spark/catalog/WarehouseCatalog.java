package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.catalyst.QueryLocal;
import dev.varve.internal.spark.catalyst.SparkCaller;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.PartitionTransforms;
import dev.varve.internal.spark.systemtables.SystemTables;
import dev.varve.internal.storage.Pending;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The tables of a warehouse, as a Spark catalog. Each query asks storage for the newest commit. */
@SuppressWarnings("deprecation")
public class WarehouseCatalog extends NamespaceCatalog implements SparkConstraints.OfCatalog {
    private static final String BRANCH_PREFIX = "branch_";

    /**
     * The tables with schema changes that are not committed yet. For {@code WITH SCHEMA EVOLUTION}, Spark alters a
     * table while it analyzes the statement, and then loads the table again.
     */
    private final QueryLocal<Identifier, VarveTable> evolved = new QueryLocal<>();

    /** What a name refers to. A branch and a system table are named as if their table were a namespace. */
    record ResolvedName(TableState table, Optional<String> branch, Optional<String> systemTable) {
        boolean isWholeTable() {
            return branch.isEmpty() && systemTable.isEmpty();
        }
    }

    @Override
    public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
        return requireNamespace(namespace).list(List.of(namespace), true).stream()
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

    @Override
    public Table createTable(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws TableAlreadyExistsException {
        try {
            return VarveTable.target(((NewTable) stageCreate(name, schema, partitioning, properties)).commit());
        } catch (VarveException e) {
            if (ErrorKind.TABLE_EXISTS.matches(e)) {
                throw new TableAlreadyExistsException(name);
            }
            throw e;
        }
    }

    @Override
    public StagedTable stageCreate(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws TableAlreadyExistsException {
        if (warehouse().store(names(name)).exists()) {
            throw new TableAlreadyExistsException(name);
        }
        return stage(name, null, schema, partitioning, properties);
    }

    @Override
    public StagedTable stageReplace(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws NoSuchTableException {
        return stage(name, table(name).version(), schema, partitioning, properties);
    }

    @Override
    public StagedTable stageCreateOrReplace(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties) {
        return stage(name, find(names(name)).map(TableState::version).orElse(null), schema, partitioning, properties);
    }

    @Override
    public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
        if (SparkCaller.isEvolvingSchema() && loadTable(name) instanceof VarveTable table) {
            VarveTable changed = table.evolved(TableChanges.evolve(table.state(), changes));
            evolved.values().orElseThrow().put(name, changed);
            return changed;
        }
        return VarveTable.target(TableChanges.apply(SparkSession.active(), table(name), changes));
    }

    @Override
    public boolean tableExists(Identifier name) {
        return warehouse().store(names(name)).exists()
                || findBranchOrSystemTable(names(name), TableStore::latestIfExists)
                        .filter(found -> found.branch()
                                .map(found.table().version().refs()::containsKey)
                                .orElse(true))
                        .isPresent();
    }

    @Override
    public boolean dropTable(Identifier name) {
        Warehouse warehouse = warehouse();
        TableStore store = warehouse.store(names(name));
        if (!store.exists()) {
            findBranchOrSystemTable(names(name), TableStore::latestIfExists).ifPresent(this::requireWholeTable);
            return false;
        }
        warehouse.dropTable(names(name));
        Commits.refreshCaches(SparkSession.active(), store);
        return true;
    }

    @Override
    public boolean purgeTable(Identifier name) {
        return dropTable(name);
    }

    @Override
    public void renameTable(Identifier from, Identifier given)
            throws NoSuchTableException, TableAlreadyExistsException {
        table(from);
        // Spark passes the new name as the user typed it. It may or may not include a namespace and this catalog.
        List<String> to = names(given);
        if (to.size() == 1) {
            to = Warehouse.append(List.of(from.namespace()), given.name());
        } else if (to.size() > names(from).size() && to.get(0).equalsIgnoreCase(name())) {
            to = to.subList(1, to.size());
        }
        if (warehouse().store(to).exists()) {
            throw new TableAlreadyExistsException(given);
        }
        requireOutsideTables(to);
        warehouse().renameTable(names(from), to);
    }

    /** The newest version of a table, by its name within this catalog. */
    public Optional<TableState> find(List<String> names) {
        return warehouse().find(display(names), names, TableStore::latestIfExists);
    }

    /** Returns the store for a new table of this name. Fails if the folder is inside a table or holds other files. */
    public TableStore vacancy(List<String> names) {
        requireOutsideTables(names.subList(0, names.size() - 1));
        TableStore store = warehouse().store(names);
        TableFolders.requireVacant(display(names), store);
        return store;
    }

    Optional<ResolvedName> lookUp(List<String> names) {
        return lookUp(names, TableStore::latestIfExists);
    }

    /**
     * A table wins over a branch or system table of the same name. But it takes many requests to find that a table is
     * absent, so an unlikely table is looked for last.
     */
    private Optional<ResolvedName> lookUp(List<String> names, Function<TableStore, Optional<TableVersion>> newest) {
        Supplier<Optional<ResolvedName>> table = () -> warehouse()
                .find(display(names), names, newest)
                .map(found -> new ResolvedName(found, Optional.empty(), Optional.empty()));
        String last = names.get(names.size() - 1);
        if ((branchIn(last).isEmpty() && !SystemTables.exists(last))
                || warehouse().wasTable(names)) {
            return table.get().or(() -> findBranchOrSystemTable(names, newest));
        }
        Pending<Boolean> mayBeTable = warehouse().mayBeTable(names);
        Optional<ResolvedName> part = findBranchOrSystemTable(names, newest);
        return part.isPresent() && !mayBeTable.get() ? part : table.get().or(() -> part);
    }

    private static Optional<String> branchIn(String name) {
        return Optional.of(name)
                .filter(text -> text.regionMatches(true, 0, BRANCH_PREFIX, 0, BRANCH_PREFIX.length()))
                .map(text -> text.substring(BRANCH_PREFIX.length()));
    }

    private Optional<ResolvedName> findBranchOrSystemTable(
            List<String> names, Function<TableStore, Optional<TableVersion>> newest) {
        String last = names.get(names.size() - 1);
        Optional<String> branch = branchIn(last);
        List<String> owner = names.subList(0, names.size() - 1);
        Optional<String> systemTable = Optional.of(last).filter(SystemTables::exists);
        return names.size() == 1 || (branch.isEmpty() && systemTable.isEmpty())
                ? Optional.empty()
                : warehouse()
                        .find(display(owner), owner, newest)
                        .map(table -> new ResolvedName(table, branch, systemTable));
    }

    private TableState table(Identifier name) throws NoSuchTableException {
        return requireWholeTable(lookUp(names(name)).orElseThrow(() -> new NoSuchTableException(name)));
    }

    private TableState requireWholeTable(ResolvedName found) {
        if (!found.isWholeTable()) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "A branch or a system table of " + found.table().name()
                            + " cannot be dropped, altered, renamed or replaced by itself.",
                    "Name the table, whose columns and properties all branches share. To remove a branch, call delete_branch.");
        }
        return found.table();
    }

    private Table load(Identifier name, Map<String, String> timeTravel) throws NoSuchTableException {
        // Unless it is pinned, the table is looked up once more before it is read.
        ResolvedName found = lookUp(
                        names(name), timeTravel.isEmpty() ? TableStore::glanceAtLatest : TableStore::latestIfExists)
                .orElseThrow(() -> new NoSuchTableException(name));
        Map<String, String> parts = new HashMap<>(timeTravel);
        found.branch().ifPresent(branch -> parts.put("branch", branch));
        NamedTable named =
                NamedTable.of(SparkSession.active(), found.table(), Options.forRead(parts), !SparkLine.RELOADS_TABLES);
        return found.systemTable()
                .flatMap(part -> SystemTables.named(part, named))
                .orElseGet(() -> new VarveTable(named, VarveTable.Route.VARVE_CATALOG));
    }

    private NewTable stage(
            Identifier name,
            @Nullable TableVersion replaced,
            StructType schema,
            Transform[] partitioning,
            Map<String, String> properties) {
        requireOutsideTables(List.of(name.namespace()));
        String shown = display(names(name));
        return new NewTable(
                SparkSession.active(),
                shown,
                warehouse().store(names(name)),
                replaced,
                new NewTable.Declaration(
                        SparkTypes.fields(schema),
                        DeclaredLayout.of(partitioning),
                        DeclaredProperties.ofStatement(shown, properties)));
    }

    private static List<String> names(Identifier name) {
        return Warehouse.append(List.of(name.namespace()), name.name());
    }
}
