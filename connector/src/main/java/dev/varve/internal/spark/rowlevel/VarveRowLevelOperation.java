package dev.varve.internal.spark.rowlevel;

import dev.varve.VarveException;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.statements.RunningRowLevelStatement;
import dev.varve.internal.spark.catalyst.statements.StatementDescription;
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
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** An {@code UPDATE}, {@code DELETE} or {@code MERGE} of a table. */
public final class VarveRowLevelOperation implements SupportsDelta {
    /** The metadata columns other than the fragment and the position, which identify a row. */
    static final List<MetadataField> LINEAGE = List.of(
            MetadataField.ROW_ID,
            MetadataField.CREATED_AT_VERSION,
            MetadataField.UPDATED_AT_VERSION,
            MetadataField.INSERT_TIME);

    /** Spark adds columns of these names to a statement's rows, and finds them again by name. */
    private static final Pattern RESERVED_COLUMNS =
            Pattern.compile("(?i)__row_operation|__original_row_id_(_fragment|_position)");

    private static final Pattern RESERVED_MERGE_COLUMNS = Pattern.compile("(?i)__row_(id|from_source|from_target)");

    private final SparkSession spark;
    private final NamedTable named;
    private final boolean canEvaluateTransforms;
    private final Command command;
    /**
     * The operation in the analyzed plan. A narrowed copy points to its original, and any other operation to itself.
     */
    private final VarveRowLevelOperation analyzed;

    private final List<BitSet> narrowedClauses;

    /** The constraints whose columns a narrowed plan still supplies. */
    private final List<CheckConstraint> narrowedFor;

    /** {@code canEvaluateTransforms} says whether Spark can find the partition transforms in the table's catalog. */
    public VarveRowLevelOperation(
            SparkSession spark, NamedTable named, boolean canEvaluateTransforms, Command command) {
        this.spark = spark;
        this.named = named;
        this.canEvaluateTransforms = canEvaluateTransforms;
        this.command = command;
        analyzed = this;
        narrowedClauses = List.of();
        narrowedFor = List.of();
        named.state().requireWritable().schema().fields().stream()
                .map(Field::name)
                .filter(name -> (command != Command.DELETE
                                && RESERVED_COLUMNS.matcher(name).matches())
                        || (command == Command.MERGE
                                && RESERVED_MERGE_COLUMNS.matcher(name).matches()))
                .findFirst()
                .ifPresent(name -> {
                    throw VarveException.of(
                            "VARVE_INVALID_COLUMN",
                            "Cannot run " + command + " on " + named.state().name()
                                    + ": Spark would mistake the column " + name + " for one of its own.",
                            "Rename that column.");
                });
    }

    private VarveRowLevelOperation(
            VarveRowLevelOperation analyzed, List<BitSet> narrowedClauses, List<CheckConstraint> narrowedFor) {
        spark = analyzed.spark;
        named = analyzed.named;
        canEvaluateTransforms = analyzed.canEvaluateTransforms;
        command = analyzed.command;
        this.analyzed = analyzed;
        this.narrowedClauses = narrowedClauses;
        this.narrowedFor = narrowedFor;
    }

    /** Copies this operation for a plan in which each update clause supplies only the columns that it assigns, and those that these constraints need. */
    public VarveRowLevelOperation narrowed(List<BitSet> clauses, List<CheckConstraint> constraints) {
        return new VarveRowLevelOperation(this, clauses, constraints);
    }

    /** The columns that each update clause assigns. The list is empty unless the plan has been narrowed. */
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

    /**
     * Asks for all the lineage columns, because Spark lets a statement use only the metadata columns that are listed
     * here.
     */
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
        Optional<RunningRowLevelStatement> running = RunningRowLevelStatement.of(spark, analyzed);
        // Spark 3.5 does not pass the options here.
        Selection selection = select(running.map(RunningRowLevelStatement::options)
                .orElseGet(info::options)
                .asCaseSensitiveMap());
        List<Field> columns = selection.table().schema().fields();
        if (!narrowedClauses.isEmpty()
                && !narrowedFor.containsAll(selection.table().definition().constraints())) {
            throw ConflictErrors.because(selection.table().store(), "another commit added a constraint");
        }
        if (command != Command.MERGE) {
            // The commit checks this too. Checking here fails the statement before it does any work.
            ProtectingProperties.of(selection.table().definition())
                    .checkRowsMayChange(selection.table().name(), command == Command.DELETE ? "delete from" : "update");
        }
        running.ifPresent(statement -> statement.requireNoMetadataAssigned(spark));
        StatementDescription description = running.flatMap(statement -> statement.describe(columns))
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

    boolean canEvaluateTransforms() {
        return canEvaluateTransforms;
    }

    static VarveException noRunningStatement(TableState table) {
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
