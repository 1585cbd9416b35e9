package dev.varve.internal.spark.systemtables;

import dev.varve.internal.config.OptionUse;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.BackedByTable;
import dev.varve.internal.spark.streaming.ChangesTable;
import dev.varve.internal.table.TableState;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The read-only tables that describe a table, such as {@code t.files}. */
public final class SystemTables {
    /** One kind of system table: its columns in DDL, and how to work out its rows. */
    record Kind(String columns, BiFunction<TableState, Set<String>, Stream<Row>> rows) {
        /** For a table that works out every column, whichever of them the query names. */
        Kind(String columns, Function<TableState, Stream<Row>> rows) {
            this(columns, (table, namedColumns) -> rows.apply(table));
        }
    }

    private static final Map<String, Kind> KINDS = Map.of(
            "files",
            new Kind(ContentTables.FILES, ContentTables::files),
            "fragments",
            new Kind(ContentTables.FRAGMENTS, ContentTables::fragments),
            "partitions",
            new Kind(PartitionsTable.COLUMNS, PartitionsTable::rows),
            "snapshots",
            new Kind(HistoryTables.SNAPSHOTS, HistoryTables::snapshots),
            "history",
            new Kind(BranchHistory.COLUMNS, BranchHistory::rows),
            "refs",
            new Kind(HistoryTables.REFS, HistoryTables::refs),
            "manifests",
            new Kind(HistoryTables.MANIFESTS, HistoryTables::manifests));

    private static final String CHANGES = "changes";

    private SystemTables() {}

    public static boolean exists(String name) {
        return name.equalsIgnoreCase(CHANGES) || KINDS.containsKey(name.toLowerCase(Locale.ROOT));
    }

    public static Optional<Table> named(String name, NamedTable table) {
        String key = name.toLowerCase(Locale.ROOT);
        if (key.equals(CHANGES)) {
            return Optional.of(new ChangesTable(table));
        }
        return Optional.ofNullable(KINDS.get(key))
                .map(kind -> new SystemTable(table.state().name() + "." + key, table, kind));
    }

    record SystemTable(String name, NamedTable table, Kind kind) implements BackedByTable, SupportsRead {
        @Override
        public TableState state() {
            return table.state();
        }

        @Override
        @SuppressWarnings("deprecation")
        public StructType schema() {
            return StructType.fromDDL(kind.columns());
        }

        @SuppressWarnings("MissingOverride") // Since Spark 4.1.
        public String version() {
            return Long.toString(state().version().version());
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.BATCH_READ);
        }

        @Override
        public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
            Selection selection = table.forMetadata(SparkSession.active(), options.asCaseSensitiveMap());
            selection.options().requireSuitedTo(OptionUse.SYSTEM_TABLE);
            return new Builder(kind, selection.table());
        }
    }

    private static final class Builder implements SupportsPushDownLimit, SupportsPushDownRequiredColumns {
        private final Kind kind;
        private final TableState table;
        private final StructType schema;
        private StructType requested;
        private long limit = Long.MAX_VALUE;

        Builder(Kind kind, TableState table) {
            this.kind = kind;
            this.table = table;
            schema = StructType.fromDDL(kind.columns());
            requested = schema;
        }

        @Override
        public boolean pushLimit(int rows) {
            limit = rows;
            return true;
        }

        /** The scan still returns every column, but a table need not work out a costly one unless it is requested. */
        @Override
        public void pruneColumns(StructType columns) {
            requested = columns;
        }

        @Override
        public Scan build() {
            return new ComputedRows(
                    schema,
                    kind.rows()
                            .apply(table, Set.of(requested.fieldNames()))
                            .limit(limit)
                            .toList());
        }
    }
}
