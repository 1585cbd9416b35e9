package dev.varve.internal.spark.sessioncatalog;

import dev.varve.VarveException;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.spark.catalog.DeclaredProperties;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.procedures.LineCatalog;
import dev.varve.internal.spark.registry.Registries;
import dev.varve.internal.spark.registry.Registry;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.CatalogExtension;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A session catalog that serves Varve's tables itself, and passes everything else on to Spark's built-in one.
 *
 * <p>It does not extend Spark's {@code DelegatingCatalogExtension}. That class would pass on every method that a later
 * Spark adds, for Varve's tables too.
 */
@SuppressWarnings("deprecation")
public class SharedCatalog extends LineCatalog implements CatalogExtension {
    private @Nullable CatalogPlugin builtIn;

    @Override
    public void setDelegateCatalog(CatalogPlugin delegate) {
        builtIn = delegate;
    }

    @Override
    public String[] defaultNamespace() {
        return tables().defaultNamespace();
    }

    @Override
    public void createNamespace(String[] namespace, Map<String, String> properties)
            throws NamespaceAlreadyExistsException {
        namespaces().createNamespace(namespace, properties);
    }

    @Override
    public boolean namespaceExists(String[] namespace) {
        return namespaces().namespaceExists(namespace);
    }

    @Override
    public Map<String, String> loadNamespaceMetadata(String[] namespace) throws NoSuchNamespaceException {
        return namespaces().loadNamespaceMetadata(namespace);
    }

    @Override
    public void alterNamespace(String[] namespace, NamespaceChange... changes) throws NoSuchNamespaceException {
        namespaces().alterNamespace(namespace, changes);
    }

    /** The metastore takes Varve's tables for external ones, so it would leave their files behind. */
    @Override
    public boolean dropNamespace(String[] namespace, boolean cascade)
            throws NoSuchNamespaceException, NonEmptyNamespaceException {
        Registry registry = requireNamespace(namespace);
        if (cascade) {
            dropContent(registry, List.of(namespace));
        } else {
            registry.requireRemovable(List.of(namespace));
        }
        return namespaces().dropNamespace(namespace, cascade);
    }

    @Override
    public Identifier[] listFunctions(String[] namespace) throws NoSuchNamespaceException {
        return namespace.length == 0
                ? super.listFunctions(namespace)
                : functions().listFunctions(namespace);
    }

    @Override
    public UnboundFunction loadFunction(Identifier name) throws NoSuchFunctionException {
        return name.namespace().length == 0
                ? super.loadFunction(name)
                : functions().loadFunction(name);
    }

    @Override
    public boolean functionExists(Identifier name) {
        return name.namespace().length == 0
                ? super.functionExists(name)
                : functions().functionExists(name);
    }

    @Override
    public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
        return tables().listTables(namespace);
    }

    @Override
    public Table loadTable(Identifier name) throws NoSuchTableException {
        try {
            return super.loadTable(name);
        } catch (NoSuchTableException notVarve) {
            return tables().loadTable(name);
        }
    }

    @Override
    public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges) throws NoSuchTableException {
        return isVarve(name) ? super.loadTable(name, privileges) : tables().loadTable(name, privileges);
    }

    @Override
    public Table loadTable(Identifier name, String version) throws NoSuchTableException {
        return isVarve(name) ? super.loadTable(name, version) : tables().loadTable(name, version);
    }

    @Override
    public Table loadTable(Identifier name, long micros) throws NoSuchTableException {
        return isVarve(name) ? super.loadTable(name, micros) : tables().loadTable(name, micros);
    }

    @Override
    public void invalidateTable(Identifier name) {
        if (!isVarve(name)) {
            tables().invalidateTable(name);
        }
    }

    @Override
    public boolean tableExists(Identifier name) {
        return isVarve(name) ? super.tableExists(name) : tables().tableExists(name);
    }

    @Override
    public Table createTable(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        return asksForVarve(properties)
                ? super.createTable(name, schema, partitioning, properties)
                : createInBuiltIn(name, schema, partitioning, properties);
    }

    @Override
    public StagedTable stageCreate(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        if (asksForVarve(properties)) {
            return super.stageCreate(name, schema, partitioning, properties);
        }
        createInBuiltIn(name, schema, partitioning, properties);
        return new UnstagedTable(tables(), name);
    }

    @Override
    public StagedTable stageReplace(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws NoSuchTableException, NoSuchNamespaceException {
        if (!tableExists(name)) {
            throw new NoSuchTableException(name);
        }
        return stageCreateOrReplace(name, schema, partitioning, properties);
    }

    /** A Varve table is never replaced by one of another format, nor the other way round. */
    @Override
    public StagedTable stageCreateOrReplace(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws NoSuchNamespaceException {
        if (asksForVarve(properties) || isVarve(name)) {
            return super.stageCreateOrReplace(name, schema, partitioning, properties);
        }
        requireNoConstraint(name, properties);
        tables().dropTable(name);
        try {
            return stageCreate(name, schema, partitioning, properties);
        } catch (TableAlreadyExistsException e) {
            throw ErrorKind.CONFLICT.error(
                    "Another statement created " + display(names(name)) + " while this one was replacing it.",
                    "Run the statement again.",
                    e);
        }
    }

    @Override
    public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
        return isVarve(name) ? super.alterTable(name, changes) : tables().alterTable(name, changes);
    }

    @Override
    public boolean dropTable(Identifier name) {
        return isVarve(name) ? super.dropTable(name) : tables().dropTable(name);
    }

    @Override
    public boolean purgeTable(Identifier name) {
        return isVarve(name) ? super.purgeTable(name) : tables().purgeTable(name);
    }

    @Override
    public void renameTable(Identifier from, Identifier to) throws NoSuchTableException, TableAlreadyExistsException {
        if (isVarve(from)) {
            super.renameTable(from, to);
        } else {
            tables().renameTable(from, to);
        }
    }

    @Override
    protected Function<SparkSession, Registry> choose(Registries registries) {
        if (!name().equals("spark_catalog")) {
            throw VarveException.of(
                    "VARVE_INVALID_CATALOG",
                    "VarveSessionCatalog cannot be the catalog " + name() + ": it works only as spark_catalog.",
                    "Use dev.varve.spark.VarveCatalog with the type hive.");
        }
        return registries.ofSession();
    }

    /** Whether the name is that of a Varve table, or of a branch or a system table of one. */
    private boolean isVarve(Identifier identifier) {
        List<String> name = names(identifier);
        return registry().entry(name.size() == 3 ? Registry.parent(name) : name).isPresent();
    }

    private Table createInBuiltIn(
            Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
            throws TableAlreadyExistsException, NoSuchNamespaceException {
        requireNoConstraint(name, properties);
        return tables().createTable(name, schema, partitioning, properties);
    }

    /** A statement's constraints arrive as properties, which the built-in catalog would store and never enforce. */
    private void requireNoConstraint(Identifier name, Map<String, String> properties) {
        if (properties.keySet().stream()
                .anyMatch(key -> TableProperties.constraintName(key).isPresent())) {
            throw VarveException.of(
                    "VARVE_INVALID_CONSTRAINT",
                    "Cannot create " + display(names(name))
                            + " with a constraint: only Varve's tables enforce one here.",
                    "Create the table USING varve, or leave the constraint out.");
        }
    }

    private static boolean asksForVarve(Map<String, String> properties) {
        return DeclaredProperties.PROVIDER.equalsIgnoreCase(
                properties.getOrDefault(PROP_PROVIDER, SessionInternals.defaultFormat()));
    }

    private TableCatalog tables() {
        return (TableCatalog) Objects.requireNonNull(builtIn);
    }

    private SupportsNamespaces namespaces() {
        return (SupportsNamespaces) tables();
    }

    private FunctionCatalog functions() {
        return (FunctionCatalog) tables();
    }
}
