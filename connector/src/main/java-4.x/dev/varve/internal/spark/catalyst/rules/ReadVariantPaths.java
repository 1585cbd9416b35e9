package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.catalyst.rules.PathColumns.Source;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.session.OptimizationSwitches;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Expand;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Lets a scan return the paths that a query takes from a {@code VARIANT} column, as columns of their own. The scan no longer
 * returns the variant itself unless the query also needs it whole.
 *
 * <p>{@link PathColumns} rewrites the expressions. This rule walks down from them to the scan, and passes the new columns up
 * through the nodes in between.
 */
final class ReadVariantPaths extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        // The commit of an UPDATE, DELETE or MERGE learns from the plan which of the table's columns the statement has
        // read.
        boolean applies = Plans.nodes(plan)
                        .anyMatch(node -> node instanceof DataSourceV2ScanRelation
                                && !variantsOf(node).isEmpty())
                && Plans.nodes(plan).noneMatch(RowLevelWrite.class::isInstance)
                && OptimizationSwitches.PUSHDOWN.isOn(SparkSession.active());
        return applies ? withSameOutput(plan) : plan;
    }

    private static LogicalPlan withSameOutput(LogicalPlan node) {
        return withoutOwnParts(node, idsOf(ScalaCollections.list(node.output())), new PathColumns());
    }

    /**
     * Rewrites a node and all below it.
     *
     * @param used the node's columns that the nodes above it still use. The result may lack the other variants.
     * @param above the parts that the nodes above it read. The result has those of the variants that the node passes on.
     */
    private static LogicalPlan visit(LogicalPlan node, Set<ExprId> used, PathColumns above) {
        if (node instanceof DataSourceV2ScanRelation relation) {
            return withParts(relation, used, above);
        } else if (!choosesOutput(node) && !passesRowsOn(node)) {
            return Plans.mapChildren(node, ReadVariantPaths::withSameOutput);
        }
        Set<ExprId> passing = variantsOf(node).keySet();
        PathColumns parts = above.only(passing);
        LogicalPlan rewritten = parts.rewrite(node, variantsOfChildren(node));
        if (rewritten instanceof Project project) {
            List<NamedExpression> columns = new ArrayList<>(ScalaCollections.list(project.projectList()));
            columns.removeIf(column -> passing.contains(column.exprId()) && !used.contains(column.exprId()));
            columns.addAll(above.attributesOf(passing));
            rewritten = Plans.copy(project, Map.of(0, ScalaCollections.of(columns)));
        }
        Set<ExprId> usedBelow =
                idsOf(ScalaCollections.list(rewritten.references().toSeq()));
        if (passesRowsOn(node)) {
            usedBelow.addAll(used);
        }
        return Plans.mapChildren(
                rewritten,
                child -> isLimit(node) ? withoutOwnParts(child, usedBelow, parts) : visit(child, usedBelow, parts));
    }

    /**
     * Removes the parts that only the node itself reads. Below a limit they must go at once, because Spark has faster plans for
     * a limit that is the last step of a query.
     */
    private static LogicalPlan withoutOwnParts(LogicalPlan node, Set<ExprId> used, PathColumns above) {
        LogicalPlan result = visit(node, used, above);
        Set<ExprId> known = idsOf(ScalaCollections.list(node.output()));
        known.addAll(idsOf(above.attributesOf(variantsOf(node).keySet())));
        List<Attribute> kept = ScalaCollections.list(result.output()).stream()
                .filter(column -> known.contains(column.exprId()))
                .toList();
        return kept.size() == result.output().size() ? result : new Project(ScalaCollections.of(kept), result);
    }

    private static LogicalPlan withParts(DataSourceV2ScanRelation relation, Set<ExprId> used, PathColumns parts) {
        Set<ExprId> variants = variantsOf(relation).keySet();
        if (parts.attributesOf(variants).isEmpty()) {
            return relation;
        }
        VarveScan scan = (VarveScan) relation.scan();
        List<AttributeReference> output = new ArrayList<>();
        List<Field> columns = new ArrayList<>();
        for (int i = 0; i < relation.output().size(); i++) {
            AttributeReference column = relation.output().apply(i);
            if (!variants.contains(column.exprId()) || used.contains(column.exprId())) {
                output.add(column);
                columns.add(scan.spec().columns().get(i));
            }
        }
        output.addAll(parts.attributesOf(variants));
        columns.addAll(parts.fieldsOf(variants));
        return Plans.copy(relation, Map.of(1, scan.reading(List.copyOf(columns)), 2, ScalaCollections.of(output)));
    }

    /** The whole variants of Varve's scans that are among a node's output, and whose parts could be passed up beside them. */
    private static Map<ExprId, Source> variantsOf(LogicalPlan node) {
        Map<ExprId, Source> variants = new HashMap<>();
        if (node instanceof DataSourceV2ScanRelation relation
                && relation.scan() instanceof VarveScan scan
                && !(scan.spec().arrangement() instanceof RowArrangement.ByFragment)) {
            for (int i = 0; i < relation.output().size(); i++) {
                Field column = scan.spec().columns().get(i);
                if (column.type().kind() == Type.Kind.VARIANT && column.part() == null) {
                    variants.put(
                            relation.output().apply(i).exprId(),
                            new Source(scan.spec().table().schema(), column));
                }
            }
        } else if (node instanceof Project project) {
            variants.putAll(variantsOfChildren(node));
            variants.keySet()
                    .removeIf(id -> ScalaCollections.list(project.projectList()).stream()
                            .noneMatch(column -> column instanceof Attribute
                                    && column.exprId().equals(id)));
        } else if (passesRowsOn(node)) {
            variants.putAll(variantsOfChildren(node));
            variants.keySet().retainAll(idsOf(ScalaCollections.list(node.output())));
        }
        return variants;
    }

    private static Map<ExprId, Source> variantsOfChildren(LogicalPlan node) {
        Map<ExprId, Source> variants = new HashMap<>();
        ScalaCollections.list(node.children()).forEach(child -> variants.putAll(variantsOf(child)));
        return variants;
    }

    /** Whether a node's output stays the same if its child has more columns. */
    private static boolean choosesOutput(LogicalPlan node) {
        return node instanceof Project || node instanceof Aggregate || node instanceof Expand;
    }

    /** Whether a node returns whatever columns it is given, and uses only those that its expressions name. */
    private static boolean passesRowsOn(LogicalPlan node) {
        return node instanceof Filter
                || node instanceof Join
                || node instanceof Sort
                || node instanceof RepartitionOperation
                || node instanceof RebalancePartitions
                || isLimit(node);
    }

    private static boolean isLimit(LogicalPlan node) {
        return node instanceof LocalLimit || node instanceof GlobalLimit;
    }

    private static Set<ExprId> idsOf(List<? extends Attribute> attributes) {
        return attributes.stream().map(Attribute::exprId).collect(Collectors.toCollection(HashSet::new));
    }
}
