package dev.varve.internal.spark.catalyst;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Runs rules at the end of optimization, once scans and writes have been planned. No extension point lies that late,
 * so they join the session's extra optimizations, which Spark reads after it has built the injected rules.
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
