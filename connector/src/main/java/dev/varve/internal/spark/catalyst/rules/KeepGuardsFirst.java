package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.Plans;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetMapValue;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.KnownNullable;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Keeps a condition that can fail behind the one that guards it, as in {@code text RLIKE '^[0-9]+$' AND int(text) > 5}.
 *
 * <p>When Spark plans a scan, it moves the conditions that it offers to the source ahead of those that it cannot offer. This
 * rule runs before that, and wraps such a condition in an expression that does nothing, so that Spark cannot offer it.
 * {@link Unwrap} runs afterwards.
 */
final class KeepGuardsFirst extends Rule<LogicalPlan> {
    /** Removes the wrappers again. */
    static final class Unwrap extends Rule<LogicalPlan> {
        @Override
        public LogicalPlan apply(LogicalPlan plan) {
            return TableFilters.OF_ANY_TABLE.rewrite(
                    plan,
                    conjuncts -> conjuncts.stream()
                            .map(each -> each instanceof KnownNullable wrapper ? wrapper.child() : each)
                            .toList());
        }
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return TableFilters.OF_ANY_TABLE.rewrite(plan, KeepGuardsFirst::wrapped);
    }

    /**
     * Only a guard that cannot fail itself is kept ahead. If another that can fail would stay ahead too, nothing is changed,
     * because a query may rely on Spark's usual order to guard that one.
     */
    private static List<Expression> wrapped(List<Expression> conjuncts) {
        List<Expression> result = new ArrayList<>();
        boolean afterSafeGuard = false;
        boolean afterUnsafeGuard = false;
        for (Expression conjunct : conjuncts) {
            boolean offered = Plans.pushable(conjunct).isPresent();
            boolean mayFail = mayFail(conjunct);
            if (offered && mayFail && afterUnsafeGuard) {
                return conjuncts;
            }
            result.add(offered && mayFail && afterSafeGuard ? new KnownNullable(conjunct) : conjunct);
            afterSafeGuard |= !offered && !mayFail;
            afterUnsafeGuard |= !offered && mayFail;
        }
        return result;
    }

    /** The conditions that a scan can use are all among those that cannot fail. */
    private static boolean mayFail(Expression condition) {
        return !Plans.nodes(condition)
                .allMatch(node -> (node instanceof Predicate && !(node instanceof Unevaluable))
                        || node instanceof Attribute
                        || node instanceof Literal
                        || node instanceof GetStructField
                        || node instanceof GetMapValue
                        || node instanceof MapKeys
                        || node instanceof Lower
                        || node instanceof Upper);
    }
}
