package dev.varve.internal.spark.catalyst.rules;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalog.DeclaredProperties;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.command.CreateTableLikeCommand;

/**
 * Refuses the forms of {@code CREATE TABLE ... LIKE} that would leave a name without a table. Spark runs that statement on
 * the metastore's records alone, and tells neither the format nor the session catalog.
 */
final class RefuseBuiltInLike extends Rule<LogicalPlan> {
    private final SparkSession spark;

    RefuseBuiltInLike(SparkSession spark) {
        this.spark = spark;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        if (plan instanceof CreateTableLikeCommand like) {
            CatalogTable source =
                    spark.sessionState().catalog().getTempViewOrPermanentTableMetadata(like.sourceTable());
            boolean createsVarve = isVarve(like.provider().isDefined() ? like.provider() : source.provider());
            if ((createsVarve && like.fileFormat().locationUri().isEmpty())
                    || (isVarve(source.provider()) && source.schema().isEmpty())) {
                throw VarveException.of(
                        "VARVE_UNSUPPORTED_STATEMENT",
                        "Cannot create " + like.targetTable() + " LIKE " + like.sourceTable()
                                + ": Spark would copy only the metastore's record, which does not make or describe a Varve table.",
                        "Run SHOW CREATE TABLE, and create the new table with that statement.");
            }
        }
        return plan;
    }

    private static boolean isVarve(scala.Option<String> provider) {
        return provider.isDefined() && provider.get().equalsIgnoreCase(DeclaredProperties.PROVIDER);
    }
}
