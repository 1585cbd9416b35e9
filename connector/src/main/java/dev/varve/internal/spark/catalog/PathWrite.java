package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.catalyst.statements.DirectAccess;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.spark.session.PartitionTransforms;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/** Runs {@code df.write.format("varve").save(path)} in any save mode, as an ordinary write to a table. */
public final class PathWrite {
    private final SparkSession spark;
    private final TablePath path;
    private final TableStore store;
    private final Map<String, String> given;
    private final WriteOptions options;
    private final Dataset<Row> rows;

    public PathWrite(Map<String, String> options, Dataset<Row> rows) {
        this.spark = rows.sparkSession();
        this.path = TablePath.of(spark, options);
        this.store = path.store();
        this.given = path.options();
        this.options = WriteOptions.of(given);
        this.rows = rows;
        if (path.systemTable().isPresent()) {
            throw VarveException.of(
                    "VARVE_READ_ONLY",
                    "Cannot write to " + name() + "." + path.systemTable().get() + ": it is a system table.",
                    "Write to the table itself.");
        }
    }

    public void save(SaveMode mode) {
        Optional<TableVersion> existing = store.latestIfExists();
        if (existing.isEmpty()) {
            create(mode);
        } else if (mode == SaveMode.ErrorIfExists) {
            throw ErrorKind.TABLE_EXISTS.error(
                    "Cannot create a table at " + name() + ": there is one already.",
                    "Use mode(\"append\") or mode(\"overwrite\"), or another path.");
        } else if (mode == SaveMode.Overwrite && options.options().flag("overwriteSchema")) {
            writeAndCommit(newTable(existing.get()));
        } else if (mode != SaveMode.Ignore) {
            write(new TableState(name(), store, existing.get(), TableVersion.MAIN, false), mode);
        }
    }

    private void create(SaveMode mode) {
        NewTable table = newTable(null);
        // Only an overwrite of an existing table checks its rows against its scope and records a source hash. Such a
        // write therefore creates an empty table first.
        boolean scoped =
                options.isScoped() || options.options().text("sourceDataHash").isPresent();
        try {
            if (scoped) {
                requireScopeFitsNewTable(mode);
                table.commitStagedChanges();
            } else {
                writeAndCommit(table);
                return;
            }
        } catch (VarveException e) {
            if (!ErrorKind.TABLE_EXISTS.matches(e) || mode == SaveMode.ErrorIfExists) {
                throw e;
            } else if (mode == SaveMode.Ignore) {
                return;
            }
        }
        // A catalog may have given the winner of a race for the name another folder.
        write(TablePath.of(spark, given).latest(), mode);
    }

    /** Checks the options before the table is created, so that a refused write does not leave an empty table behind. */
    private void requireScopeFitsNewTable(SaveMode mode) {
        options.options().requireSuitedTo(mode == SaveMode.Overwrite ? OptionUse.OVERWRITE : OptionUse.APPEND);
        options.options().requireNoBranch();
    }

    private NewTable newTable(@Nullable TableVersion replaced) {
        return new NewTable(
                spark,
                name(),
                store,
                replaced,
                new NewTable.Declaration(
                        SparkTypes.fields(rows.schema().asNullable()), layout(), DeclaredProperties.ofOptions(given)));
    }

    private void writeAndCommit(NewTable table) {
        try {
            DirectAccess.append(table, rows, given);
            table.commitStagedChanges();
        } finally {
            table.abortStagedChanges();
        }
    }

    private void write(TableState found, SaveMode mode) {
        layout().requireOf(found, DeclaredProperties.ofOptions(given));
        TableState table = options.options().flag("mergeSchema") ? TableChanges.merge(found, rows.schema()) : found;
        VarveTable target = VarveTable.target(table);
        boolean dynamic = !options.isScoped()
                && options.options().text("partitionOverwriteMode").isEmpty()
                && spark.conf().get("spark.sql.sources.partitionOverwriteMode").equalsIgnoreCase("dynamic");
        if (mode != SaveMode.Overwrite) {
            DirectAccess.append(target, rows, given);
        } else if (dynamic) {
            DirectAccess.overwritePartitions(target, rows, given);
        } else {
            DirectAccess.overwriteAll(target, rows, given);
        }
    }

    private DeclaredLayout layout() {
        List<String> order = Conversions.clusteringColumns(given).stream()
                .map(ColumnReferences::unquote)
                .toList();
        return new DeclaredLayout(
                Conversions.partitionColumns(given).stream().map(this::term).toList(),
                order.isEmpty() ? Map.of() : Map.of(TableProperties.SORT_ORDER, TableProperties.columnList(order)));
    }

    /**
     * {@code partitionBy} takes only names. A name that matches no column is parsed as a transform, as in
     * {@code `days(ts)`}.
     */
    private PartitionTerm term(String name) {
        String text = ColumnReferences.unquote(name);
        return Arrays.stream(rows.schema().fieldNames()).anyMatch(text::equalsIgnoreCase)
                ? new PartitionTerm(PartitionField.Kind.IDENTITY, text, 0)
                : PartitionTransforms.parse(text);
    }

    private String name() {
        return path.name();
    }
}
