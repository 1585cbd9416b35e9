package dev.varve.internal.spark.catalyst.statements;

import dev.varve.VarveException;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry$;
import org.apache.spark.sql.catalyst.analysis.Star;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Analyzes the conditions of constraints. A condition must mean the same to every writer. It is therefore analyzed in a
 * session of its own, which has the settings that the constraint recorded, and none of the writer's functions or variables.
 */
public final class ConstraintConditions {
    /** The settings that a constraint records. No other setting is ever taken from a table's files. */
    private static final List<String> RECORDED = List.of(
            "spark.sql.session.timeZone",
            "spark.sql.ansi.enabled",
            "spark.sql.ansi.doubleQuotedIdentifiers",
            "spark.sql.parser.escapedStringLiterals",
            "spark.sql.timestampType");

    /** A condition that passes the rows which break a constraint, and the ids of the fields that it reads. */
    private record Analyzed(SqlCondition violation, List<Integer> fields) {}

    private ConstraintConditions() {}

    /** Makes a constraint that means what the condition means in this session. */
    public static CheckConstraint define(SparkSession spark, List<Field> columns, String name, String condition) {
        if (name.isBlank()) {
            throw VarveException.of(
                    "VARVE_INVALID_CONSTRAINT",
                    "The constraint CHECK (" + condition + ") has no name.",
                    "Give it one.");
        }
        Map<String, String> settings = RECORDED.stream()
                .collect(Collectors.toMap(key -> key, key -> spark.conf().get(key)));
        CheckConstraint draft = new CheckConstraint(name, condition, List.of(), settings);
        Analyzed analyzed = analyze(
                spark,
                columns,
                draft,
                "Cannot add the constraint " + draft,
                "Write a condition on the table's own columns, without the table's name, with SQL's own functions.");
        return new CheckConstraint(name, condition, analyzed.fields(), settings);
    }

    /** Returns a condition that passes the rows which break the constraint. Fails if this Spark cannot evaluate it. */
    public static SqlCondition violation(SparkSession spark, String table, Schema schema, CheckConstraint constraint) {
        String refusal = "Cannot write to " + table + ", because Spark " + spark.version()
                + " cannot enforce the constraint " + constraint;
        String remedy = "Write with the version of Spark that added the constraint, or drop the constraint.";
        SqlCondition violation =
                analyze(spark, schema.fields(), constraint, refusal, remedy).violation();
        if (!constraint.columns(schema).containsAll(violation.columns())) {
            throw invalid(refusal, "it now reads other columns than when it was added", remedy);
        }
        return violation;
    }

    private static Analyzed analyze(
            SparkSession spark, List<Field> columns, CheckConstraint constraint, String refusal, String remedy) {
        if (!RECORDED.containsAll(constraint.settings().keySet())) {
            throw invalid(
                    refusal,
                    "it depends on the settings " + constraint.settings().keySet(),
                    remedy);
        }
        SparkSession own = spark.newSession();
        constraint.settings().forEach(own.conf()::set);
        own.conf().set("spark.sql.caseSensitive", false);
        return SessionInternals.withActive(own, () -> {
            try {
                Expression parsed = own.sessionState().sqlParser().parseExpression(constraint.condition());
                unknownFunction(parsed).ifPresent(name -> {
                    throw invalid(refusal, name + " is not one of Spark's built-in functions", remedy);
                });
                if (Plans.nodes(parsed).anyMatch(Star.class::isInstance)) {
                    throw invalid(refusal, "its * would stand for other columns once one is added", remedy);
                }
                LogicalPlan rows =
                        SqlCondition.rows(own, columns).queryExecution().analyzed();
                // A filter drops the rows for which the condition is NULL, and those rows satisfy the constraint.
                LogicalPlan analyzed = Plans.analyze(own, new Filter(new Not(parsed), rows));
                return new Analyzed(
                        SqlCondition.of(own, columns, analyzed, refusal), fieldsRead(analyzed, rows, columns));
            } catch (AnalysisException e) {
                throw VarveException.of(
                        "VARVE_INVALID_CONSTRAINT",
                        refusal + ": " + e.getSimpleMessage().strip(),
                        remedy,
                        e);
            }
        });
    }

    private static Optional<String> unknownFunction(Expression parsed) {
        return Plans.nodes(parsed)
                .flatMap(node -> node instanceof UnresolvedFunction call
                        ? Stream.of(String.join(".", ScalaCollections.list(call.nameParts())))
                        : Stream.empty())
                .filter(name -> !FunctionRegistry$.MODULE$.builtin().functionExists(new FunctionIdentifier(name)))
                .findFirst();
    }

    private static List<Integer> fieldsRead(LogicalPlan analyzed, LogicalPlan rows, List<Field> columns) {
        Map<ExprId, Field> byAttribute = new HashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            byAttribute.put(rows.output().apply(i).exprId(), columns.get(i));
        }
        return Plans.nodes(analyzed)
                .flatMap(node ->
                        node instanceof Filter filter ? fieldsRead(filter.condition(), byAttribute) : Stream.empty())
                .map(Field::id)
                .distinct()
                .sorted()
                .toList();
    }

    private static Stream<Field> fieldsRead(Expression expression, Map<ExprId, Field> columns) {
        return field(expression, columns)
                .map(Stream::of)
                .orElseGet(() -> ScalaCollections.list(expression.children()).stream()
                        .flatMap(child -> fieldsRead(child, columns)));
    }

    /** The column or struct member that the expression consists of, if it is nothing else. */
    private static Optional<Field> field(Expression expression, Map<ExprId, Field> columns) {
        if (expression instanceof GetStructField member) {
            return field(member.child(), columns)
                    .map(struct -> struct.type().children().get(member.ordinal()));
        }
        return expression instanceof Attribute column
                ? Optional.ofNullable(columns.get(column.exprId()))
                : Optional.empty();
    }

    private static VarveException invalid(String refusal, String reason, String remedy) {
        return VarveException.of("VARVE_INVALID_CONSTRAINT", refusal + ": " + reason + ".", remedy);
    }
}
