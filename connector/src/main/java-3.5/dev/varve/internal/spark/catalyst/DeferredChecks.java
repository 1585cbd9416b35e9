package dev.varve.internal.spark.catalyst;

import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructType;

/**
 * Lets a rule see a write before Spark 3.5 checks the write's columns.
 *
 * <p>Spark 3.5 makes that check before it runs any injected rule, unless the table accepts any schema. The catalog
 * therefore returns a placeholder table that accepts any schema. This rule replaces the placeholder with the real
 * table, and applies the other rule before Spark can make the check.
 */
public final class DeferredChecks extends Rule<LogicalPlan> {
    private final Rule<LogicalPlan> beforeChecks;

    DeferredChecks(Rule<LogicalPlan> beforeChecks) {
        this.beforeChecks = beforeChecks;
    }

    /** Returns a placeholder for the table if the session has this rule to replace it. Otherwise returns the table. */
    public static Table forWrite(Table table) {
        return ScalaCollections.list(
                                SparkSession.active().sessionState().analyzer().extendedResolutionRules())
                        .stream()
                        .anyMatch(DeferredChecks.class::isInstance)
                ? new AnySchemaTable(table)
                : table;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan instanceof DataSourceV2Relation relation && relation.table() instanceof AnySchemaTable placeholder) {
            return Plans.withTable(relation, placeholder.table());
        } else if (plan instanceof V2WriteCommand write
                && write.table() instanceof DataSourceV2Relation relation
                && relation.table() instanceof AnySchemaTable) {
            return write.query().resolved()
                    ? beforeChecks.apply((LogicalPlan) write.withNewTable((DataSourceV2Relation) apply(relation)))
                    : plan;
        }
        return Plans.mapChildren(plan, this::apply);
    }

    private record AnySchemaTable(Table table) implements Table {
        @Override
        public String name() {
            return table.name();
        }

        @Override
        @SuppressWarnings("deprecation")
        public StructType schema() {
            return table.schema();
        }

        @Override
        public Transform[] partitioning() {
            return table.partitioning();
        }

        @Override
        public Set<TableCapability> capabilities() {
            return Set.of(TableCapability.ACCEPT_ANY_SCHEMA);
        }
    }
}
