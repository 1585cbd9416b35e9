package dev.varve.internal.spark.catalyst;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.connector.catalog.CatalogManager;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Looks up the catalogs of a session, and tables in them. */
public final class SessionCatalogs {
    private SessionCatalogs() {}

    /** The catalog that the first part of a table's name refers to. Empty if there is none, or the name has one part. */
    public static Optional<CatalogPlugin> namedIn(SparkSession spark, List<String> tableName) {
        CatalogManager catalogs = spark.sessionState().catalogManager();
        return tableName.size() > 1 && catalogs.isCatalogRegistered(tableName.get(0))
                ? Optional.of(catalogs.catalog(tableName.get(0)))
                : Optional.empty();
    }

    public static CatalogPlugin current(SparkSession spark) {
        return spark.sessionState().catalogManager().currentCatalog();
    }

    public static List<String> currentNamespace(SparkSession spark) {
        return List.of(spark.sessionState().catalogManager().currentNamespace());
    }

    /** The DataSource V2 table that a name refers to. Empty for a view or any other kind of table. */
    public static Optional<Table> table(SparkSession spark, String name) {
        LogicalPlan plan = spark.table(name).queryExecution().analyzed();
        while (plan instanceof SubqueryAlias alias) {
            plan = alias.child();
        }
        return plan instanceof DataSourceV2Relation relation ? Optional.of(relation.table()) : Optional.empty();
    }
}
