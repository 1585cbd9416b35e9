package dev.varve.internal.spark.rowlevel;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.scan.ScanSpec;
import dev.varve.internal.spark.scan.VarveScanBuilder;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** An {@code UPDATE}, {@code DELETE} or {@code MERGE} of a table. */
public final class VarveRowLevelOperation implements SupportsDelta {
    /** The metadata columns besides the two that identify a row. */
    static final List<MetadataField> LINEAGE = List.of(
            MetadataField.ROW_ID,
            MetadataField.CREATED_AT_VERSION,
            MetadataField.UPDATED_AT_VERSION,
            MetadataField.INSERT_TIME);

    /** Spark adds columns of these names to a statement's rows, and finds them again by name. */
    private static final Pattern SPARKS_COLUMNS =
            Pattern.compile("(?i)__row_operation|__original_row_id_(_fragment|_position)");

    private static final Pattern SPARKS_MERGE_COLUMNS = Pattern.compile("(?i)__row_(id|from_source|from_target)");

    private final SparkSession spark;
    private final NamedTable named;
    private final boolean hasFunctions;
    private final Command command;
    /** The operation of the analyzed plan. It is this one, unless this one is its narrowed copy. */
    private final VarveRowLevelOperation analyzed;

    private final List<BitSet> narrowedClauses;

    /** With {@code hasFunctions}, Spark can evaluate the partition transforms. */
    public VarveRowLevelOperation(SparkSession spark, NamedTable named, boolean hasFunctions, Command command) {
        this.spark = spark;
        this.named = named;
        this.hasFunctions = hasFunctions;
        this.command = command;
        analyzed = this;
        narrowedClauses = List.of();
        named.state().requireWritable().schema().fields().stream()
                .map(Field::name)
                .filter(name -> (command != Command.DELETE
                                && SPARKS_COLUMNS.matcher(name).matches())
                        || (command == Command.MERGE
                                && SPARKS_MERGE_COLUMNS.matcher(name).matches()))
                .findFirst()
                .ifPresent(name -> {
                    throw VarveException.of(
                            "VARVE_INVALID_COLUMN",
                            "Cannot run " + command + " on " + named.state().name()
                                    + ": Spark would mistake the column " + name + " for one of its own.",
                            "Rename that column.");
                });
    }

    private VarveRowLevelOperation(VarveRowLevelOperation analyzed, List<BitSet> narrowedClauses) {
        spark = analyzed.spark;
        named = analyzed.named;
        hasFunctions = analyzed.hasFunctions;
        command = analyzed.command;
        this.analyzed = analyzed;
        this.narrowedClauses = narrowedClauses;
    }

    /** The operation for a plan in which each update clause gives values only to these columns. */
    public VarveRowLevelOperation narrowed(List<BitSet> clauses) {
        return new VarveRowLevelOperation(this, clauses);
    }

    /** The columns that each update clause assigns, if the plan has been narrowed; else none. */
    public List<BitSet> narrowedClauses() {
        return narrowedClauses;
    }

    /** The table at the version and on the branch that the target's options ask for. */
    public Selection select(Map<String, String> options) {
        return named.forStatement(
                spark, command == Command.MERGE ? OptionUse.MERGE : OptionUse.UPDATE_OR_DELETE, options);
    }

    @Override
    public Command command() {
        return command;
    }

    @Override
    public NamedReference[] rowId() {
        return references(List.of(MetadataField.FRAGMENT, MetadataField.POSITION));
    }

    /** Spark puts into the statement's scan only the metadata columns that are asked for here, whatever the statement uses. */
    @Override
    public NamedReference[] requiredMetadataAttributes() {
        return references(LINEAGE);
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        Selection selection = select(options.asCaseSensitiveMap());
        ScanSpec start = new ScanSpec(
                selection.table(),
                selection.table().schema().fields(),
                selection.rows(),
                Filter.all(),
                new RowArrangement.ByFragment());
        return new VarveScanBuilder(spark, start, Options.forRead(Map.of()));
    }

    @Override
    public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        // There is none when the statement is only being explained.
        Optional<WriteDelta> plan = RunningStatement.of(spark).stream()
                .flatMap(RunningStatement::analyzed)
                .flatMap(node ->
                        node instanceof WriteDelta write && write.operation().equals(analyzed)
                                ? Stream.of(write)
                                : Stream.empty())
                .findFirst();
        // Spark 3.5 does not pass the options here.
        Selection selection = select(plan.map(write -> ((DataSourceV2Relation) write.table()).options())
                .orElseGet(info::options)
                .asCaseSensitiveMap());
        List<Field> columns = selection.table().schema().fields();
        if (command != Command.MERGE) {
            // The commit would refuse it too, but only after all the work.
            ProtectingProperties.of(selection.table().definition())
                    .checkRowsMayChange(selection.table().name(), command == Command.DELETE ? "delete from" : "update");
        }
        plan.ifPresent(write -> StatementPlan.requireNoMetadataAssigned(spark, write));
        StatementDescription description = plan.flatMap(write -> StatementPlan.of(write, columns))
                .map(StatementPlan::describe)
                .orElseGet(() -> StatementDescription.unknown(command, columns));
        return new DeltaWriteBuilder() {
            @Override
            public DeltaWrite build() {
                return new RowLevelWrite(spark, VarveRowLevelOperation.this, selection, description);
            }
        };
    }

    @Override
    public String description() {
        return "Varve " + command + " of " + named.state().name();
    }

    @Override
    public String toString() {
        return description();
    }

    boolean hasFunctions() {
        return hasFunctions;
    }

    static VarveException unseenStatement(TableState table) {
        return VarveException.of(
                "VARVE_UNSUPPORTED_STATEMENT",
                "Cannot change rows of " + table.name()
                        + ": Spark is not running this as a statement, so the branch and rows that it names are unknown.",
                "Run it with spark.sql or the DataFrame API.");
    }

    private static NamedReference[] references(List<MetadataField> columns) {
        return columns.stream()
                .map(column -> ColumnReferences.reference(column.columnName()))
                .toArray(NamedReference[]::new);
    }
}
