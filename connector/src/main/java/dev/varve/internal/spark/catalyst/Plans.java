package dev.varve.internal.spark.catalyst;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Strategy$;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.math.BigInt;

/** Builds, walks and runs Catalyst plans, whose classes differ between Spark versions. */
public final class Plans {
    private Plans() {}

    public static DataSourceV2Relation relation(Table table, CatalogPlugin catalog, @Nullable Identifier name) {
        return DataSourceV2Relation.create(table, Option.apply(catalog), Option.apply(name));
    }

    /** Copies a relation, keeping its name and options, with another table and that table's columns. */
    public static DataSourceV2Relation withColumnsOf(DataSourceV2Relation relation, Table table) {
        return copy(
                relation,
                Map.of(
                        0,
                        table,
                        1,
                        DataSourceV2Relation.create(table, Option.empty(), Option.empty())
                                .output()));
    }

    public static DataSourceV2Relation withTable(DataSourceV2Relation relation, Table table) {
        return copy(relation, Map.of(0, table));
    }

    public static DataSourceV2Relation withOptions(DataSourceV2Relation relation, Map<String, String> options) {
        return copy(relation, Map.of(4, new CaseInsensitiveStringMap(options)));
    }

    /** Returns the options of an append or an overwrite, or an empty map for any other plan. */
    public static Map<String, String> writeOptions(LogicalPlan plan) {
        if (plan instanceof AppendData append) {
            return ScalaCollections.map(append.writeOptions());
        } else if (plan instanceof OverwriteByExpression overwrite) {
            return ScalaCollections.map(overwrite.writeOptions());
        }
        return plan instanceof OverwritePartitionsDynamic dynamic
                ? ScalaCollections.map(dynamic.writeOptions())
                : Map.of();
    }

    /** Copies an append or an overwrite, with other options. */
    public static LogicalPlan withWriteOptions(LogicalPlan write, Map<String, String> options) {
        return copy(write, Map.of(write instanceof OverwriteByExpression ? 3 : 2, ScalaCollections.of(options)));
    }

    /** Copies a relation, with another scan and with the grouping and order that the new scan delivers. */
    public static LogicalPlan withScan(
            DataSourceV2ScanRelation relation, Scan scan, List<Expression> keys, List<SortOrder> order) {
        return copy(
                relation,
                Map.of(
                        1,
                        scan,
                        3,
                        Option.apply(keys.isEmpty() ? null : ScalaCollections.of(keys)),
                        4,
                        Option.apply(ScalaCollections.of(order))));
    }

    /** Parses a statement and returns its unresolved nodes. Returns none if the text is not a whole statement. */
    public static Stream<LogicalPlan> parse(SparkSession spark, String text) {
        try {
            return nodes(spark.sessionState().sqlParser().parsePlan(text));
        } catch (ParseException notAWholeStatement) {
            return Stream.empty();
        }
    }

    public static void run(SparkSession spark, LogicalPlan command) {
        spark.sessionState().executePlan(command, CommandExecutionMode.ALL()).assertCommandExecuted();
    }

    /** A plan and all the nodes below it, without those of subqueries. */
    public static Stream<LogicalPlan> nodes(LogicalPlan plan) {
        return Stream.concat(
                Stream.of(plan), ScalaCollections.list(plan.children()).stream().flatMap(Plans::nodes));
    }

    public static Stream<Expression> nodes(Expression expression) {
        return Stream.concat(
                Stream.of(expression),
                ScalaCollections.list(expression.children()).stream().flatMap(Plans::nodes));
    }

    /** A plan and all the nodes below it, including those of subqueries. */
    public static Stream<LogicalPlan> withSubqueries(LogicalPlan plan) {
        return Stream.concat(Stream.of(plan), ScalaCollections.list(plan.subqueriesAll()).stream())
                .flatMap(Plans::nodes);
    }

    public static boolean hasSubquery(LogicalPlan node) {
        return ScalaCollections.list(node.expressions()).stream()
                .flatMap(Plans::nodes)
                .anyMatch(SubqueryExpression.class::isInstance);
    }

    public static LogicalPlan mapChildren(LogicalPlan plan, UnaryOperator<LogicalPlan> change) {
        return plan.withNewChildren(ScalaCollections.of(
                ScalaCollections.list(plan.children()).stream().map(change).toList()));
    }

    public static Alias alias(Expression value, String name) {
        return new Alias(
                value,
                name,
                NamedExpression.newExprId(),
                ScalaCollections.of(List.<String>of()),
                Option.empty(),
                ScalaCollections.of(List.<String>of()));
    }

    /** Makes an expression take the place of an output column. An alias is taken to do so already. */
    public static NamedExpression named(Expression value, NamedExpression column) {
        return value instanceof Alias alias
                ? alias
                : new Alias(
                        value,
                        column.name(),
                        column.exprId(),
                        column.qualifier(),
                        Option.apply(column.metadata()),
                        ScalaCollections.of(List.<String>of()));
    }

    /** The clauses of a {@code MERGE}. */
    public static List<MergeRows.Instruction> clauses(MergeRows merge) {
        return Stream.of(
                        merge.matchedInstructions(),
                        merge.notMatchedInstructions(),
                        merge.notMatchedBySourceInstructions())
                .flatMap(part -> ScalaCollections.list(part).stream())
                .toList();
    }

    public static List<Expression> conjuncts(Expression condition) {
        return condition instanceof And and
                ? Stream.concat(conjuncts(and.left()).stream(), conjuncts(and.right()).stream())
                        .toList()
                : List.of(condition);
    }

    /** Translates a condition to the predicate that Spark would push to a source. Empty if Spark could not push it. */
    public static Optional<org.apache.spark.sql.connector.expressions.filter.Predicate> pushable(Expression condition) {
        Option<org.apache.spark.sql.connector.expressions.filter.Predicate> pushed =
                DataSourceV2Strategy$.MODULE$.translateFilterV2(condition);
        return pushed.isDefined() ? Optional.of(pushed.get()) : Optional.empty();
    }

    /** Compiles a deterministic condition for rows that consist of these attributes. */
    public static Predicate<InternalRow> compile(Expression condition, List<Attribute> input) {
        BasePredicate compiled = Predicate$.MODULE$.create(condition, ScalaCollections.of(input));
        compiled.initialize(0);
        return compiled::eval;
    }

    /** Replaces the outermost parts of an expression for which there is a replacement. */
    public static Expression replace(Expression expression, Function<Expression, Optional<Expression>> replacement) {
        return replacement
                .apply(expression)
                .orElseGet(() -> expression.mapChildren(child -> replace(child, replacement)));
    }

    /** Makes an expression ready to be evaluated on rows that consist of these attributes. */
    public static Expression bind(Expression expression, List<? extends Attribute> input) {
        List<ExprId> ids = input.stream().map(Attribute::exprId).toList();
        return replace(
                expression,
                node -> node instanceof Attribute column
                        ? Optional.of(new BoundReference(ids.indexOf(column.exprId()), column.dataType(), true))
                        : Optional.empty());
    }

    /** The distinct calls of aggregate functions in an aggregate's output. */
    public static List<AggregateExpression> aggregateCalls(Aggregate aggregate) {
        return ScalaCollections.list(aggregate.aggregateExpressions()).stream()
                .flatMap(output -> nodes((Expression) output))
                .filter(AggregateExpression.class::isInstance)
                .map(AggregateExpression.class::cast)
                .distinct()
                .toList();
    }

    /** Copies a sort as one that sorts within each task, over another child. */
    public static Sort localSort(Sort sort, LogicalPlan child) {
        return copy(sort, Map.of(1, false, 2, child));
    }

    /**
     * Returns an empty DataFrame of this type. The optimizer cannot tell that it is empty, so it keeps the plan above
     * it.
     */
    public static Dataset<Row> placeholder(SparkSession spark, StructType type) {
        return spark.createDataFrame(
                JavaSparkContext.fromSparkContext(spark.sparkContext()).<Row>emptyRDD(), type);
    }

    /** A plan that reads rows which another plan has produced. It has that plan's columns, and the given size. */
    public static LogicalPlan ofRows(
            SparkSession spark, LogicalPlan origin, RDD<InternalRow> rows, long count, long bytes) {
        LogicalRDD template = (LogicalRDD)
                placeholder(spark, new StructType()).queryExecution().analyzed();
        Statistics size = new Statistics(
                BigInt.apply(Math.max(1, bytes)),
                Option.apply(BigInt.apply(count)),
                AttributeMap$.MODULE$.empty(),
                false);
        // The constructor differs between versions. The size follows the session, in a second list of parameters.
        Object[] arguments = Stream.concat(
                        IntStream.range(0, template.productArity()).mapToObj(template::productElement),
                        ScalaCollections.list(template.otherCopyArgs()).stream())
                .toArray();
        arguments[0] = origin.output();
        arguments[1] = rows;
        arguments[template.productArity() + 1] = Option.apply(size);
        try {
            return (LogicalPlan) LogicalRDD.class.getConstructors()[0].newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This Spark's LogicalRDD is not as expected", e);
        }
    }

    /** Resolves and checks a plan, and does not run it even if it is a command. */
    public static LogicalPlan analyze(SparkSession spark, LogicalPlan plan) throws AnalysisException {
        return spark.sessionState().analyzer().executeAndCheck(plan, new QueryPlanningTracker(Option.empty()));
    }

    /**
     * Rewrites an expression over a plan's output by replacing each alias of the plan's projections with its
     * definition.
     */
    public static Expression inlined(Expression expression, LogicalPlan plan) {
        Expression result = expression;
        for (LogicalPlan node : nodes(plan).toList()) {
            result = node instanceof Project project
                    ? inline(result, ScalaCollections.list(project.projectList()))
                    : result;
        }
        return result;
    }

    private static Expression inline(Expression expression, List<NamedExpression> definitions) {
        for (NamedExpression definition : definitions) {
            if (definition instanceof Alias alias
                    && expression instanceof Attribute attribute
                    && attribute.exprId().equals(alias.exprId())) {
                return alias.child();
            }
        }
        return expression.mapChildren(child -> inline(child, definitions));
    }

    /**
     * Copies a node, replacing the constructor arguments at the given positions. The positions hold for every Spark
     * version, because later versions only add arguments at the end.
     */
    @SuppressWarnings("unchecked")
    public static <T extends LogicalPlan> T copy(T node, Map<Integer, Object> changes) {
        scala.Product arguments = node;
        return (T) node.makeCopy(IntStream.range(0, arguments.productArity())
                .mapToObj(i -> changes.getOrDefault(i, arguments.productElement(i)))
                .toArray());
    }
}
