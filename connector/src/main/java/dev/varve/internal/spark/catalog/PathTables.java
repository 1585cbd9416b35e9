package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.catalyst.SparkCaller;
import dev.varve.internal.spark.catalyst.SparkCaller.Purpose;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.systemtables.SystemTables;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/** Opens tables by the {@code path} option. */
public final class PathTables {
    private PathTables() {}

    @SuppressWarnings("deprecation")
    public static StructType schema(Map<String, String> options) {
        TablePath path = TablePath.of(SparkSession.active(), options);
        Purpose purpose = SparkCaller.purpose();
        Table table = existing(path, purpose);
        if (purpose == Purpose.CREATE_IN_SESSION_CATALOG) {
            DeclaredProperties.requireSame(path.latest(), DeclaredProperties.ofOptions(options), List.of());
        }
        return table.schema();
    }

    /**
     * Opens the table at the path. If there is none, returns a placeholder that a write can create with this schema.
     */
    @SuppressWarnings("deprecation")
    public static Table open(Map<String, String> options, StructType schema, Transform[] partitioning) {
        TablePath path = TablePath.of(SparkSession.active(), options);
        Purpose purpose = SparkCaller.purpose();
        if (purpose == Purpose.ALTER_IN_SESSION_CATALOG) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot alter " + path.name()
                            + " through Spark's session catalog, which would change its own record and not the table.",
                    "Alter it through a Varve catalog of the type hive, or make VarveSessionCatalog the session catalog.");
        }
        if (purpose == Purpose.CREATE_IN_SESSION_CATALOG && !path.store().exists()) {
            create(path, schema, DeclaredLayout.of(partitioning));
        } else if (purpose == Purpose.SAVE
                || (!purpose.usesSessionCatalog() && !path.store().exists())) {
            return new AbsentTable(path.store(), schema, DeclaredLayout.of(partitioning));
        } else if (purpose == Purpose.CREATE_IN_SESSION_CATALOG) {
            if (SparkCaller.isCreatingFromQuery()
                    && path.latest().snapshot().summary().totalRows() > 0) {
                throw ErrorKind.TABLE_EXISTS.error(
                        "Cannot create a table from a query at " + path.name()
                                + ": a table with rows is there already.",
                        "To register that table, run CREATE TABLE without AS SELECT. To replace its rows, use CREATE OR REPLACE TABLE.");
            }
            DeclaredLayout.of(partitioning).requireOf(path.latest(), DeclaredProperties.ofOptions(options));
        } else if (purpose == Purpose.START_STREAMING_WRITE && partitioning.length > 0) {
            DeclaredLayout.of(partitioning).requireOf(path.latest(), Map.of());
        }
        Table table = existing(path, purpose);
        if (purpose == Purpose.READ && !isSame(schema, table.schema())) {
            throw VarveException.of(
                    "VARVE_SCHEMA_MISMATCH",
                    "Cannot read " + path.name() + " with the schema " + schema.toDDL() + ": the table has "
                            + table.schema().toDDL() + ".",
                    "Leave the schema out, and select or cast the columns.");
        }
        return table;
    }

    private static Table existing(TablePath path, Purpose purpose) {
        boolean registered = purpose.usesSessionCatalog();
        Options options = Options.forRead(path.options());
        NamedTable named = NamedTable.of(
                SparkSession.active(), path.glanceAtLatest(), options, !(registered && SparkLine.RELOADS_TABLES));
        return open(named, path.systemTable(), registered ? VarveTable.Route.SESSION_CATALOG : VarveTable.Route.PATH);
    }

    /** The table, or else the system table that its name or its options ask for. */
    static Table open(NamedTable named, Optional<String> systemTable, VarveTable.Route route) {
        return systemTable
                .or(() -> Optional.of("changes").filter(unused -> named.stored().flag("readChangeFeed")))
                .flatMap(part -> SystemTables.named(part, named))
                .orElseGet(() -> new VarveTable(named, route));
    }

    /** Fails if a statement that registers a table lists columns, and the table has others. */
    static void requireColumns(TableState table, StructType given) {
        StructType own = SparkTypes.declared(table.schema().fields());
        if (!given.isEmpty()
                && (!isSame(given, own)
                        || IntStream.range(0, own.size())
                                .anyMatch(i -> own.fields()[i].nullable() && !given.fields()[i].nullable()))) {
            throw VarveException.of(
                    "VARVE_DEFINITION_MISMATCH",
                    "Cannot register " + table.store().paths().root() + " with the columns " + given.toDDL()
                            + ": the table has " + own.toDDL() + ".",
                    "Leave the columns out.");
        }
    }

    private static boolean isSame(StructType given, StructType own) {
        return DataType.equalsIgnoreCaseAndNullability(
                Conversions.charsToStrings(given), Conversions.charsToStrings(own));
    }

    /**
     * Refuses a time transform first. The session catalog would refuse it too, but only after the table was created.
     */
    private static void create(TablePath path, StructType schema, DeclaredLayout layout) {
        if (layout.partitioning().stream().anyMatch(term -> term.kind().isTime())) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_PARTITIONING",
                    "Spark's session catalog cannot record the partitioning " + layout.partitioning() + ".",
                    "Create the table in a Varve catalog or by writing to its path, then register it with CREATE TABLE name USING varve LOCATION 'path'.");
        }
        new NewTable(
                        SparkSession.active(),
                        path.name(),
                        path.store(),
                        null,
                        new NewTable.Declaration(
                                SparkTypes.fields(schema), layout, DeclaredProperties.ofOptions(path.options())))
                .commitStagedChanges();
    }
}
