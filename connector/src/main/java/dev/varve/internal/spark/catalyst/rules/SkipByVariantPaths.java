package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import dev.varve.internal.types.VariantPart;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Lets a scan skip pages by its conditions on the paths that {@link ReadVariantPaths} has given it. */
final class SkipByVariantPaths extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return ScanChain.adviseScans(plan, SkipByVariantPaths::advice);
    }

    private static Filter advice(ScanChain chain) {
        if (chain.scan().spec().columns().stream().allMatch(column -> column.part() == null)) {
            return Filter.all();
        }
        return Filter.and(chain.conditions().stream()
                .flatMap(condition -> translate(condition, chain).conjuncts().stream())
                .filter(Filter::isHint)
                .toList());
    }

    /** Translates a condition as if each path were a column of the table, with a negative id, and then marks those columns' leaves. */
    private static Filter translate(Expression condition, ScanChain chain) {
        TableState table = chain.scan().spec().table();
        List<Field> paths = new ArrayList<>();
        Expression overColumns = withPathsAsColumns(condition, chain, paths);
        if (paths.isEmpty()) {
            return Filter.all();
        }
        List<Field> columns = new ArrayList<>(table.schema().fields());
        for (int i = 0; i < paths.size(); i++) {
            Field path = paths.get(i);
            if (Schema.named(columns, path.name()).isPresent()) {
                return Filter.all();
            }
            columns.add(Field.optional(~i, path.name(), path.type()));
        }
        return TranslatedPredicate.of(
                        Plans.pushable(overColumns).stream().toList(),
                        new Schema(0, columns),
                        table.structure().timeColumns())
                .filter()
                .map(leaf -> leaf.fieldId() < 0 ? onPath(paths.get(~leaf.fieldId()), leaf) : leaf);
    }

    /** A path is NULL wherever it is missing, which no statistics describe. */
    private static Filter onPath(Field typed, Filter.Leaf test) {
        return BoundsEvaluator.accepts(test, Value.ofNull())
                ? Filter.all()
                : new Filter.OnPath(
                        typed.id(), Objects.requireNonNull(typed.part()).path(), typed.type(), test);
    }

    /** A typed part occurs only as the first child of the {@code coalesce} that stands for its path. */
    private static Expression withPathsAsColumns(Expression expression, ScanChain chain, List<Field> paths) {
        if (expression instanceof Coalesce && expression.children().head() instanceof AttributeReference first) {
            Field field = chain.scannedField(first).orElse(null);
            VariantPart part = field == null ? null : field.part();
            if (field != null && part != null && part.role() == VariantPart.Role.TYPED) {
                if (!paths.contains(field)) {
                    paths.add(field);
                }
                return first;
            }
        }
        return expression.mapChildren(child -> withPathsAsColumns(child, chain, paths));
    }
}
