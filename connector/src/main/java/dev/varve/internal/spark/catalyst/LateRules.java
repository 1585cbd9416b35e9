package dev.varve.internal.spark.catalyst;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Registers rules that run at the end of optimization, after Spark has planned scans and writes.
 *
 * <p>Spark has no extension point that late. The constructor therefore adds the rules to the session's extra
 * optimizations, which Spark reads after it has built the injected rules. This rule itself changes nothing.
 */
public final class LateRules extends Rule<LogicalPlan> {
    public LateRules(SparkSession spark, List<Rule<LogicalPlan>> rules) {
        ExperimentalMethods extra = spark.sessionState().experimentalMethods();
        synchronized (extra) {
            List<Rule<LogicalPlan>> all = new ArrayList<>(ScalaCollections.list(extra.extraOptimizations()));
            if (all.addAll(rules.stream()
                    .filter(rule -> all.stream().noneMatch(rule.getClass()::isInstance))
                    .toList())) {
                extra.extraOptimizations_$eq(ScalaCollections.of(all));
            }
        }
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return plan;
    }
}
