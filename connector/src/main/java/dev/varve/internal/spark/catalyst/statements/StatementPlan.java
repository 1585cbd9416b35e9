package dev.varve.internal.spark.catalyst.statements;

import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.util.CharVarcharCodegenUtils;
import org.apache.spark.sql.catalyst.util.RowDeltaUtils;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Reads from the plan of an {@code UPDATE}, {@code DELETE} or {@code MERGE} what Spark does not tell a connector. */
public final class StatementPlan {
    private static final List<Integer> OPERATIONS = List.of(
            RowDeltaUtils.DELETE_OPERATION(), RowDeltaUtils.UPDATE_OPERATION(), RowDeltaUtils.INSERT_OPERATION());

    private final WriteDelta write;
    private final List<Field> columns;
    /** The attributes of the target's scan: the table's columns, and then metadata columns. */
    private final List<? extends Attribute> target;

    private StatementPlan(WriteDelta write, List<Field> columns, List<? extends Attribute> target) {
        this.write = write;
        this.columns = columns;
        this.target = target;
    }

    /** Empty unless Varve understands the shape of the plan. */
    public static Optional<StatementPlan> of(WriteDelta write, List<Field> columns) {
        return Plans.nodes(write.query())
                .flatMap(node -> node instanceof DataSourceV2Relation relation
                                && relation.table() instanceof RowLevelOperationTable
                        ? Stream.of(relation)
                        : Stream.empty())
                .findFirst()
                .map(relation -> new StatementPlan(write, columns, ScalaCollections.list(relation.output())))
                .filter(plan -> !plan.outputs().isEmpty()
                        && plan.outputs().stream()
                                .allMatch(output ->
                                        OPERATIONS.stream().anyMatch(operation -> hasOperation(output, operation))));
    }

    /** The rows that the statement hands to the writer, one list of expressions for each of its clauses. */
    public List<List<Expression>> outputs() {
        if (write.query() instanceof MergeRows merge) {
            return Plans.clauses(merge).stream()
                    .flatMap(clause -> ScalaCollections.list(clause.outputs()).stream())
                    .map(ScalaCollections::list)
                    .toList();
        }
        return write.query() instanceof Project project
                ? List.of(ScalaCollections.list(project.projectList()).stream()
                        .map(Expression.class::cast)
                        .toList())
                : List.of();
    }

    /** Whether an output of {@link #outputs} has this operation code. */
    public static boolean hasOperation(List<Expression> output, int operation) {
        return unaliased(output.get(0)) instanceof Literal code
                && Integer.valueOf(operation).equals(code.value());
    }

    /** For each update clause in turn, the ordinals of the columns that it assigns. */
    public List<BitSet> assignments() {
        return outputs().stream()
                .filter(output -> hasOperation(output, RowDeltaUtils.UPDATE_OPERATION()))
                .map(this::assigned)
                .toList();
    }

    /** The ordinals of the columns that an update's output sets to anything other than their current value. */
    public BitSet assigned(List<Expression> output) {
        BitSet assigned = new BitSet();
        for (int column = 0; column < columns.size(); column++) {
            assigned.set(column, !isCurrentValue(output.get(outputOrdinal(column)), column));
        }
        return assigned;
    }

    /** The position of a column's new value in an output. */
    public int outputOrdinal(int column) {
        return (Integer) write.projections().rowProjection().get().colOrdinals().apply(column);
    }

    /**
     * The positions of the metadata columns in an output. The writer does not need their values, so a narrowed plan
     * uses the first of them to carry the number of each row's clause.
     */
    public List<Integer> metadataOrdinals() {
        return ScalaCollections.list(
                        write.projections().metadataProjection().get().colOrdinals())
                .stream()
                .map(Integer.class::cast)
                .toList();
    }

    StatementDescription describe() {
        BitSet assigned = new BitSet();
        assignments().forEach(assigned::or);
        List<Expression> conditions = new ArrayList<>(List.of(write.condition()));
        // Every expression between the scan and the clauses counts as a condition, unless it only passes a column
        // through.
        Plans.nodes(write.query())
                .skip(1)
                .filter(node -> !node.children().isEmpty())
                .forEach(node -> ScalaCollections.list(node.expressions()).stream()
                        .filter(expression -> !(node instanceof Project && expression instanceof Attribute))
                        .forEach(conditions::add));
        List<Expression> values =
                new ArrayList<>(assigned.stream().mapToObj(target::get).toList());
        outputs().stream()
                .filter(output -> hasOperation(output, RowDeltaUtils.UPDATE_OPERATION()))
                .forEach(output ->
                        assigned(output).stream().forEach(column -> values.add(output.get(outputOrdinal(column)))));
        boolean skipsMatches = false;
        if (write.query() instanceof MergeRows merge) {
            Plans.clauses(merge).forEach(clause -> conditions.add(clause.condition()));
            skipsMatches = ScalaCollections.list(merge.matchedInstructions()).stream()
                    .noneMatch(clause -> clause.condition().equals(Literal.TrueLiteral()));
        }
        return new StatementDescription(
                assigned,
                assignments().stream().anyMatch(clause -> clause.cardinality() == columns.size()),
                outputs().stream().anyMatch(output -> hasOperation(output, RowDeltaUtils.INSERT_OPERATION())),
                skipsMatches,
                Plans.nodes(write.query()).anyMatch(node -> node instanceof Join || Plans.hasSubquery(node)),
                new StatementDescription.UsedColumns(columnIdsUsedBy(conditions), columnIdsUsedBy(values)));
    }

    private Set<Integer> columnIdsUsedBy(List<Expression> expressions) {
        Set<ExprId> used = expressions.stream()
                .flatMap(expression ->
                        ScalaCollections.list(expression.references().toSeq()).stream())
                .map(Attribute::exprId)
                .collect(Collectors.toSet());
        return IntStream.range(0, target.size())
                .filter(i -> used.contains(target.get(i).exprId()))
                .mapToObj(i -> i < columns.size()
                        ? columns.get(i).id()
                        : MetadataField.named(target.get(i).name())
                                .orElseThrow()
                                .id())
                .collect(Collectors.toSet());
    }

    /**
     * Whether the value is the column's current value. Spark wraps even an unassigned column in checks for length and
     * NULL. A stored value has already passed those checks, so they are ignored.
     */
    private boolean isCurrentValue(Expression value, int column) {
        Expression inner = unaliased(value);
        if (inner instanceof org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull check) {
            return isCurrentValue(check.child(), column);
        } else if (inner instanceof org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke call
                && call.staticObject() == CharVarcharCodegenUtils.class
                && call.arguments().apply(1) instanceof Literal length
                && length.value().equals(columns.get(column).type().precision())) {
            return isCurrentValue(call.arguments().head(), column);
        }
        return inner instanceof Attribute attribute
                && attribute.exprId().equals(target.get(column).exprId());
    }

    private static Expression unaliased(Expression expression) {
        return expression instanceof Alias alias ? alias.child() : expression;
    }
}
