package dev.varve.internal.spark.catalyst.rules;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionNames;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.session.BackedByTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.RelationTimeTravel;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.catalog.TemporaryViewRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.StreamingRelationV2;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Lets each mention of a table in a statement keep its own options.
 *
 * <p>Spark 4.0 and 4.1 cache the first mention under the table's name alone, and give its options to the later mentions
 * (SPARK-58330). This rule resolves each mention that has options before Spark does, and keeps the result out of that
 * cache.
 */
final class KeepOptionsApart extends Rule<LogicalPlan> {
    private final SparkSession spark;

    KeepOptionsApart(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan.resolved()) {
            return plan;
        } else if (plan instanceof UnresolvedRelation mention) {
            // The target of a write may be resolved by itself. Its options then reach the table through the write.
            boolean isTarget = mention.clearWritePrivileges().options().size()
                    < mention.options().size();
            return resolveAlone(
                    mention,
                    mention,
                    isTarget ? mention.options().asCaseSensitiveMap().keySet() : Set.of());
        } else if (plan instanceof RelationTimeTravel travel
                && travel.relation() instanceof UnresolvedRelation mention) {
            return resolveAlone(travel, mention);
        }
        LogicalPlan rest = Plans.mapChildren(plan, this::apply);
        // The target of a write is not one of its children.
        if (rest instanceof InsertIntoStatement insert && insert.table() instanceof UnresolvedRelation target) {
            return Plans.copy(insert, Map.of(0, resolveAlone(target, target)));
        } else if (rest instanceof V2WriteCommand write
                && write.table() instanceof UnresolvedRelation target
                && !write.query().resolved()
                && EliminateSubqueryAliases.apply(resolveAlone(
                                target, target, Plans.writeOptions(rest).keySet()))
                        instanceof DataSourceV2Relation relation) {
            return (LogicalPlan) write.withNewTable(relation);
        }
        return rest;
    }

    private LogicalPlan resolveAlone(LogicalPlan node, UnresolvedRelation mention) {
        return resolveAlone(node, mention, Set.of());
    }

    /**
     * Resolves the node if its mention has options and reads a Varve table. Otherwise returns the node unchanged.
     *
     * @param writeOptions the options that reach the table through the write, even if the mention is of a view
     */
    private LogicalPlan resolveAlone(LogicalPlan node, UnresolvedRelation mention, Set<String> writeOptions) {
        Set<String> options =
                mention.clearWritePrivileges().options().asCaseSensitiveMap().keySet();
        if (options.isEmpty() && !isViewWithOptions(mention)) {
            return node;
        }
        LogicalPlan resolved = withEmptyCache(AnalysisContext.get().relationCache(), () -> resolve(node));
        if (Plans.withSubqueries(resolved).noneMatch(KeepOptionsApart::readsVarveTable)) {
            return node;
        }
        List<String> varveOptions = options.stream()
                .filter(name -> OptionNames.ours(name).isPresent() && !writeOptions.contains(name))
                .toList();
        if (!varveOptions.isEmpty()
                && EliminateSubqueryAliases.apply(resolved)
                        instanceof org.apache.spark.sql.catalyst.plans.logical.View) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_OPTION",
                    "Cannot give the options " + varveOptions + " to the view " + mention.tableName()
                            + ": Spark would not pass them on to its table.",
                    "Give them to the table, or to the read that defines the view.");
        }
        return resolved;
    }

    private LogicalPlan resolve(LogicalPlan node) {
        Rule<LogicalPlan> resolveRelations = spark.sessionState().analyzer().ResolveRelations();
        LogicalPlan timed = node instanceof RelationTimeTravel ? node.mapExpressions(this::resolveTime) : node;
        // The first pass resolves a view, and the second resolves the tables in that view.
        return resolveRelations.apply(resolveRelations.apply(timed));
    }

    private Expression resolveTime(Expression time) {
        LogicalPlan query = spark.sessionState()
                .analyzer()
                .execute(new Project(ScalaCollections.of(List.of(Plans.alias(time, "time"))), new OneRowRelation()));
        return query.resolved()
                        && query instanceof Project project
                        && project.projectList().head() instanceof Alias alias
                ? alias.child()
                : time;
    }

    private boolean isViewWithOptions(UnresolvedRelation mention) {
        scala.Option<TemporaryViewRelation> view =
                spark.sessionState().catalog().getRawLocalOrGlobalTempView(mention.multipartIdentifier());
        return view.isDefined()
                && view.get().plan().isDefined()
                && Plans.withSubqueries(view.get().plan().get()).anyMatch(TableReferences::isReferenceWithOptions);
    }

    static boolean readsVarveTable(LogicalPlan node) {
        return (node instanceof DataSourceV2Relation batch && batch.table() instanceof BackedByTable)
                || (node instanceof StreamingRelationV2 stream && stream.table() instanceof BackedByTable);
    }

    private static <K, V> LogicalPlan withEmptyCache(
            scala.collection.mutable.Map<K, V> cache, Supplier<LogicalPlan> resolution) {
        Map<K, V> earlier = ScalaCollections.map(cache);
        cache.clear();
        try {
            return resolution.get();
        } finally {
            cache.clear();
            earlier.forEach(cache::update);
        }
    }
}
