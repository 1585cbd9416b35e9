package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.writing.PlacementColumns;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.catalyst.statements.StatementPlan;
import dev.varve.internal.spark.rowlevel.UpdateConstraints;
import dev.varve.internal.spark.rowlevel.VarveRowLevelOperation;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.RowDeltaUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;

/**
 * Keeps an update from reading the columns that it does not use.
 *
 * <p>The rule replaces each column that an update clause does not assign with a constant, so that Spark prunes the
 * column from the scan. It tells the writer which columns each clause assigns, and adds the number of its clause to
 * each row. It keeps the columns that the writer needs in order to check the row against the table's constraints.
 */
final class NarrowUpdates extends Rule<LogicalPlan> {
    private final SparkSession spark;

    NarrowUpdates(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (!(plan instanceof WriteDelta write)
                || !(write.operation() instanceof VarveRowLevelOperation operation)
                || !operation.narrowedClauses().isEmpty()
                || operation.command() == RowLevelOperation.Command.DELETE
                || !OptimizationSwitches.NARROW_UPDATES.isOn(spark)) {
            return plan;
        }
        DataSourceV2Relation target = (DataSourceV2Relation) write.table();
        TableState table =
                operation.select(target.options().asCaseSensitiveMap()).table();
        List<Field> columns = table.schema().fields();
        StatementPlan statement = StatementPlan.of(write, columns).orElse(null);
        if (statement == null) {
            return plan;
        }
        List<BitSet> clauses = statement.assignments();
        if (clauses.isEmpty()
                || clauses.stream().anyMatch(assigned -> assigned.cardinality() == columns.size())
                || mayMove(table, clauses)) {
            return plan;
        }
        Table narrowed = new RowLevelOperationTable(
                ((RowLevelOperationTable) target.table()).table(),
                operation.narrowed(clauses, table.definition().constraints()));
        return (LogicalPlan) write.withNewQuery(narrow(write.query(), statement, clauses, table))
                .withNewTable(Plans.withTable(target, narrowed));
    }

    /**
     * Whether a clause may move a row to another fragment. The writer needs every column of such a row. An older
     * partition spec counts only while some manifest still uses it.
     */
    private static boolean mayMove(TableState table, List<BitSet> clauses) {
        List<PartitionSpec> live = table.store().manifests(table.snapshot()).stream()
                .map(manifest -> manifest.bounds().specId())
                .distinct()
                .map(table.structure()::spec)
                .toList();
        return clauses.stream()
                .anyMatch(PlacementColumns.of(
                        table.structure(), table.definition().uniqueKey(), live)::intersects);
    }

    private static LogicalPlan narrow(
            LogicalPlan query, StatementPlan statement, List<BitSet> clauses, TableState table) {
        if (query instanceof Project project) {
            List<Expression> output = replaceUnassigned(statement.outputs().get(0), statement, clauses, table);
            List<NamedExpression> named = new ArrayList<>(ScalaCollections.list(project.projectList()));
            for (int i = 0; i < named.size(); i++) {
                named.set(
                        i,
                        output.get(i) instanceof NamedExpression kept
                                ? kept
                                : Plans.alias(output.get(i), named.get(i).name()));
            }
            return new Project(ScalaCollections.of(named), project.child());
        }
        List<Attribute> values = IntStream.range(0, table.schema().fields().size())
                .mapToObj(column -> query.output().apply(statement.outputOrdinal(column)))
                .toList();
        return query.mapExpressions(expression -> {
            if (expression instanceof Attribute column && values.contains(column)) {
                // The constant is NULL, which generated code would not expect in a NOT NULL column.
                return column.withNullability(true);
            }
            if (!(expression instanceof MergeRows.Keep keep)
                    || !StatementPlan.hasOperation(
                            ScalaCollections.list(keep.output()), RowDeltaUtils.UPDATE_OPERATION())) {
                return expression;
            }
            List<Expression> output =
                    replaceUnassigned(ScalaCollections.list(keep.output()), statement, clauses, table);
            output.add(0, keep.condition());
            return keep.withNewChildren(ScalaCollections.of(output));
        });
    }

    private static List<Expression> replaceUnassigned(
            List<Expression> original, StatementPlan statement, List<BitSet> clauses, TableState table) {
        BitSet assigned = statement.assigned(original);
        List<Expression> output = new ArrayList<>(original);
        List<Field> columns = table.schema().fields();
        Set<Integer> checked = new UpdateConstraints(table.definition(), assigned).columns();
        for (int column = 0; column < columns.size(); column++) {
            if (!assigned.get(column) && !checked.contains(columns.get(column).id())) {
                Expression value = original.get(statement.outputOrdinal(column));
                output.set(statement.outputOrdinal(column), new Literal(null, value.dataType()));
            }
        }
        List<Integer> metadata = statement.metadataOrdinals();
        metadata.forEach(ordinal -> output.set(
                ordinal,
                new Literal(
                        original.get(ordinal).dataType() instanceof DateType ? (Object) 0 : (Object) 0L,
                        original.get(ordinal).dataType())));
        output.set(metadata.get(0), new Literal((long) clauses.indexOf(assigned), DataTypes.LongType));
        return output;
    }
}
