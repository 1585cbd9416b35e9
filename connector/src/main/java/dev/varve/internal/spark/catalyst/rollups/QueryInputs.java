package dev.varve.internal.spark.catalyst.rollups;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.scan.ContentVersions;
import dev.varve.internal.spark.catalog.VarveTable;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CurrentTimeZone;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Everything that the result of a roll-up's query depends on, other than the rows of its source. */
public final class QueryInputs {
    private final List<String> tracked = new ArrayList<>();
    private final Set<String> untracked = new TreeSet<>();
    private final LogicalPlan placeholder;
    private final LogicalPlan optimized;

    /** Plans the query over an empty placeholder for the source. Every other leaf of the plan is then another input. */
    public QueryInputs(SparkSession spark, String text, UnaryOperator<Dataset<Row>> query, TableState source) {
        Dataset<Row> empty = Plans.placeholder(
                spark, SparkTypes.readSchema(source, source.schema().fields()));
        placeholder = empty.queryExecution().analyzed();
        QueryExecution execution = query.apply(empty).queryExecution();
        tracked.addAll(List.of(
                text,
                Sessions.zone(spark).normalized().getId(),
                source.version().uuid()));
        Plans.withSubqueries(execution.analyzed()).forEach(this::inspect);
        // Track the columns that the query uses. Renaming or replacing one changes the result without changing any row.
        optimized = execution.optimizedPlan();
        Set<String> used = usedNames(optimized);
        source.schema().fields().stream()
                .filter(column -> used.contains(column.name().toLowerCase(Locale.ROOT)))
                .map(QueryInputs::describe)
                .sorted()
                .forEach(tracked::add);
    }

    /** How the query uses the source's event time. Empty if Varve does not understand the query. */
    public Optional<TimeFlow> timeFlow(String eventColumn) {
        return TimeFlow.of(optimized, this::isPlaceholder, eventColumn);
    }

    public List<String> resultColumns() {
        return List.of(optimized.schema().fieldNames());
    }

    /** One text for each input whose changes Varve can detect. The text changes whenever the input does. */
    public List<String> tracked() {
        return tracked;
    }

    /** Descriptions of the inputs whose changes Varve cannot detect. */
    public Set<String> untracked() {
        return untracked;
    }

    private void inspect(LogicalPlan node) {
        ScalaCollections.list(node.expressions()).stream()
                .flatMap(Plans::nodes)
                .filter(QueryInputs::mayChangeBetweenRuns)
                .forEach(value -> untracked.add(value.prettyName() + "()"));
        if (node instanceof org.apache.spark.sql.catalyst.plans.logical.View view
                && Plans.nodes(view).noneMatch(this::isPlaceholder)) {
            Plans.withSubqueries(view.child().canonicalized())
                    .forEach(part -> tracked.add(part.simpleString(Integer.MAX_VALUE)));
            view.desc().viewText().foreach(tracked::add);
            if (view.desc().viewText().isEmpty()
                    && Plans.withSubqueries(view).anyMatch(LocalRelation.class::isInstance)) {
                untracked.add("the rows of the view " + view.desc().identifier());
            }
        } else if (node instanceof DataSourceV2Relation relation
                && relation.table() instanceof VarveTable table
                && relation.options().keySet().stream().allMatch("path"::equals)
                && table.named().forRead(SparkSession.active(), Map.of()).rows().isAll()) {
            TableState newest = table.named().refreshed().state();
            tracked.add(newest.version().uuid() + " "
                    + ContentVersions.Content.of(newest.list(ScanScope.ALL)).text() + " "
                    + newest.schema().id());
        } else if (node.children().isEmpty() && !isPlaceholder(node) && !isConstant(node)) {
            untracked.add(node instanceof NamedRelation named ? named.name() : node.simpleString(1));
        }
    }

    private boolean isPlaceholder(LogicalPlan node) {
        return node instanceof LogicalRDD rows
                && rows.rdd().id() == ((LogicalRDD) placeholder).rdd().id();
    }

    private static boolean isConstant(LogicalPlan leaf) {
        return Set.of(
                        "LocalRelation",
                        "ResolvedInlineTable",
                        "OneRowRelation",
                        "Range",
                        "CTERelationRef",
                        "UnionLoopRef")
                .contains(leaf.nodeName());
    }

    private static boolean mayChangeBetweenRuns(Expression value) {
        return value instanceof Nondeterministic
                || value instanceof UserDefinedExpression
                || value.nodeName().equals("VariableReference")
                || (value.nodePatterns().contains(TreePattern.CURRENT_LIKE()) && !(value instanceof CurrentTimeZone));
    }

    /** The names of the columns that the plan uses. A node with no expressions, such as a union, uses all its input. */
    private static Set<String> usedNames(LogicalPlan optimized) {
        Stream<Attribute> used = Plans.withSubqueries(optimized)
                .flatMap(node -> node.expressions().isEmpty()
                        ? ScalaCollections.list(node.children()).stream()
                                .flatMap(child -> ScalaCollections.list(child.output()).stream())
                        : ScalaCollections.list(node.references().toSeq()).stream());
        return Stream.concat(used, ScalaCollections.list(optimized.output()).stream())
                .map(column -> column.name().toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet());
    }

    private static String describe(Field field) {
        return field.id() + " " + field.name() + " "
                + (field.type().isNested()
                        ? field.type().children().stream()
                                .map(QueryInputs::describe)
                                .toList()
                        : SparkTypes.stored(field.type()).catalogString());
    }
}
