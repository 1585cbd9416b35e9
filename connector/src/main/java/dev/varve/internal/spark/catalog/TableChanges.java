package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.commit.operations.AlterTable;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.catalyst.ClusterBy;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.write.StoredRowCheck;
import dev.varve.internal.table.SchemaChange;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Applies Spark's {@code ALTER TABLE} changes, and {@code mergeSchema}, to a table. */
public final class TableChanges {
    private static final int ATTEMPTS_TO_ADD_CONSTRAINT = 10;

    private TableChanges() {}

    public static TableState apply(SparkSession spark, TableState table, TableChange... changes) {
        List<String> dropped = Arrays.stream(changes)
                .flatMap(change -> change instanceof TableChange.DeleteColumn drop
                        ? Stream.of(String.join(".", drop.fieldNames()))
                        : Stream.empty())
                .toList();
        if (dropped.size() < changes.length
                && table.schema().fields().stream().map(Field::name).allMatch(dropped::contains)) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot run REPLACE COLUMNS on " + table.name()
                            + ": Spark drops every column first, which would leave the rows with no values.",
                    "Add, drop and rename columns one by one, or use CREATE OR REPLACE TABLE.");
        }
        return edit(spark, table, edits(spark, table, changes));
    }

    /**
     * Applies the changes of a statement {@code WITH SCHEMA EVOLUTION} in memory. They commit together with its rows.
     */
    static TableState evolve(TableState table, TableChange... changes) {
        return withUncommittedEdits(table, edits(SparkSession.active(), table, changes));
    }

    /**
     * Adds and widens columns in memory until the table can hold rows of this type. The change commits with the rows.
     */
    public static TableState merge(TableState table, StructType incoming) {
        return withUncommittedEdits(table, editor -> editor.merge(SparkTypes.fields(incoming)));
    }

    private static Consumer<DefinitionEditor> edits(SparkSession spark, TableState table, TableChange... changes) {
        return editor -> Arrays.stream(changes).forEach(change -> apply(spark, table, editor, change));
    }

    private static TableState withUncommittedEdits(TableState table, Consumer<DefinitionEditor> edits) {
        TableDefinition before = table.requireWritable().version().definition();
        DefinitionEditor editor = DefinitionEditor.of(before);
        edits.accept(editor);
        TableDefinition after = editor.build();
        return table.with(after.equals(before) ? null : new SchemaChange(before, after));
    }

    /**
     * Commits the edits, unless they change nothing. A new constraint or key is first checked against the stored rows. If other
     * writers commit in the meantime, the edits are made again on the newest version, and only its new rows are checked.
     */
    public static TableState edit(SparkSession spark, TableState table, Consumer<DefinitionEditor> edits) {
        TableState edited = withUncommittedEdits(table, edits);
        StoredRowCheck check = new StoredRowCheck(spark);
        return Retry.upTo(newConstraints(edited).isEmpty() && newKey(edited).isEmpty() ? 1 : ATTEMPTS_TO_ADD_CONSTRAINT)
                .on(ErrorKind.CONFLICT::matches)
                .run(attempt ->
                        commit(spark, attempt == 1 ? edited : withUncommittedEdits(table.refreshed(), edits), check));
    }

    private static TableState commit(SparkSession spark, TableState edited, StoredRowCheck check) {
        if (edited.schemaChange() == null) {
            return edited;
        }
        newConstraints(edited).forEach(constraint -> check.ofBranches(edited, constraint));
        newKey(edited).ifPresent(key -> check.ofBranches(edited, key));
        return edited.at(
                Commits.commit(spark, edited.with(null).on(TableVersion.MAIN), new AlterTable(edited.definition()))
                        .version());
    }

    private static Optional<UniqueKey> newKey(TableState edited) {
        return edited.definition().keyNotKeptBy(edited.version().definition());
    }

    private static List<CheckConstraint> newConstraints(TableState edited) {
        return edited.definition().constraintsMissingFrom(edited.version().definition());
    }

    private static void apply(SparkSession spark, TableState table, DefinitionEditor editor, TableChange change) {
        if (change instanceof TableChange.SetProperty set) {
            if (set.property().equals(TableCatalog.PROP_LOCATION)) {
                throw DeclaredProperties.locationRefused(table.name());
            }
            DeclaredProperties.set(spark, editor, set.property(), set.value());
        } else if (change instanceof TableChange.RemoveProperty remove) {
            editor.removeProperty(remove.property());
        } else if (change instanceof TableChange.AddColumn add && add.defaultValue() == null) {
            List<String> path = List.of(add.fieldNames());
            StructField column =
                    new StructField(path.get(path.size() - 1), add.dataType(), add.isNullable(), Metadata.empty());
            editor.addColumn(
                    path.subList(0, path.size() - 1),
                    SparkTypes.field(add.comment() == null ? column : column.withComment(add.comment())),
                    position(add.position()));
        } else if (change instanceof TableChange.DeleteColumn drop) {
            editor.dropColumn(List.of(drop.fieldNames()), Boolean.TRUE.equals(drop.ifExists()));
        } else if (change instanceof TableChange.RenameColumn rename) {
            editor.renameColumn(List.of(rename.fieldNames()), rename.newName());
        } else if (change instanceof TableChange.UpdateColumnPosition move) {
            editor.moveColumn(List.of(move.fieldNames()), position(move.position()));
        } else if (change instanceof TableChange.UpdateColumnType retype) {
            editor.widen(
                    List.of(retype.fieldNames()),
                    SparkTypes.type(String.join(".", retype.fieldNames()), retype.newDataType()));
        } else if (change instanceof TableChange.UpdateColumnNullability relax) {
            editor.setRequired(List.of(relax.fieldNames()), !relax.nullable());
        } else if (change instanceof TableChange.UpdateColumnComment comment) {
            editor.setComment(List.of(comment.fieldNames()), comment.newComment());
        } else if (ClusterBy.columns(change).isPresent()) {
            editor.setProperty(
                    TableProperties.SORT_ORDER,
                    DeclaredLayout.sortOrder(ClusterBy.columns(change).orElseThrow()));
        } else if (!SparkConstraints.apply(spark, editor, change)) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot alter " + table.name() + ": Varve has no "
                            + change.getClass().getSimpleName() + " change.",
                    "It can add, drop, rename, move, widen, relax and comment on columns, and set properties, the sort order and constraints.");
        }
    }

    private static ColumnPosition position(TableChange.@Nullable ColumnPosition position) {
        return position == null
                ? ColumnPosition.last()
                : position instanceof TableChange.After after
                        ? ColumnPosition.after(after.column())
                        : ColumnPosition.first();
    }
}
