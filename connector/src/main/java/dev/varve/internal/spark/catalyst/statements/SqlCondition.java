package dev.varve.internal.spark.catalyst.statements;

import dev.varve.VarveException;
import dev.varve.internal.data.RowCondition;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.catalyst.Conversions;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;

/**
 * A condition that the user wrote in SQL, analyzed against a table's columns.
 *
 * @param attributes the attribute of each column that the expression reads, by field id
 */
public record SqlCondition(Expression expression, Map<Integer, Attribute> attributes) implements RowCondition {

    public static SqlCondition parse(SparkSession spark, TableState table, String text) {
        List<Field> columns = table.schema().fields();
        return of(
                spark,
                columns,
                rows(spark, columns).where(text).queryExecution().analyzed(),
                "Cannot use '" + text + "' to choose rows of " + table.name());
    }

    /** An empty DataFrame with these columns, on which to analyze a condition. */
    static Dataset<Row> rows(SparkSession spark, List<Field> columns) {
        return Plans.placeholder(
                spark, Conversions.charsToStrings(SparkTypes.declared(columns)).asNullable());
    }

    /**
     * @param analyzed a filter of the {@link #rows}
     * @param refusal how an error message begins
     */
    static SqlCondition of(SparkSession spark, List<Field> columns, LogicalPlan analyzed, String refusal) {
        if (Plans.nodes(analyzed).anyMatch(node -> Plans.hasSubquery(node) || !node.deterministic())) {
            throw VarveException.of(
                    "VARVE_INVALID_CONDITION",
                    refusal + ": it has a subquery or is not deterministic.",
                    "Write a condition on the table's own columns.");
        }
        // The optimizer folds constants and replaces the functions that cannot be evaluated as they are written.
        LogicalPlan optimized = spark.sessionState().optimizer().execute(analyzed);
        Expression expression = condition(optimized);
        List<Attribute> output = ScalaCollections.list(analyzed.output());
        Map<Integer, Attribute> attributes = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            if (expression.references().contains(output.get(i))) {
                attributes.put(columns.get(i).id(), output.get(i));
            }
        }
        if (attributes.size() != expression.references().size()) {
            throw VarveException.of(
                    "VARVE_INVALID_CONDITION",
                    refusal + ": it calls a function that runs outside the JVM.",
                    "Write it with SQL's own functions.");
        }
        return new SqlCondition(expression, attributes);
    }

    /** This condition as a filter on the table, which may pass more rows than the condition does. */
    public TranslatedPredicate translate(TableState table) {
        var pushed = Plans.conjuncts(expression).stream().map(Plans::pushable).toList();
        TranslatedPredicate known = TranslatedPredicate.of(
                pushed.stream().flatMap(Optional::stream).toList(),
                table.schema(),
                table.structure().timeColumns());
        return new TranslatedPredicate(
                known.filter(), known.exact() && pushed.stream().allMatch(Optional::isPresent));
    }

    /**
     * Combines the plan's filters into one expression, and inlines the common subexpressions that the optimizer
     * extracted.
     */
    private static Expression condition(LogicalPlan plan) {
        Expression condition = new Literal(!(plan instanceof LocalRelation), DataTypes.BooleanType);
        for (LogicalPlan node : Plans.nodes(plan).toList()) {
            if (node instanceof org.apache.spark.sql.catalyst.plans.logical.Filter filter) {
                condition = new And(condition, Plans.inlined(filter.condition(), filter));
            }
        }
        return condition;
    }

    @Override
    public Set<Integer> columns() {
        return attributes.keySet();
    }

    @Override
    public Predicate<InternalRow> bind(List<Field> fields) {
        List<Attribute> input = fields.stream()
                .map(field -> attributes.getOrDefault(
                        field.id(),
                        new AttributeReference(
                                "unused",
                                DataTypes.NullType,
                                true,
                                Metadata.empty(),
                                ExprId.apply(-1),
                                ScalaCollections.of(List.<String>of()))))
                .toList();
        return Plans.compile(expression, input);
    }
}
