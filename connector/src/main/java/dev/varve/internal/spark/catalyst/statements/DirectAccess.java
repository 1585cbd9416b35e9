package dev.varve.internal.spark.catalyst.statements;

import dev.varve.internal.spark.catalyst.Nodes;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.spark.session.PartitionFunctions;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Has Spark read or write a {@link Table} object that Varve holds, without looking a name up in a catalog. */
public final class DirectAccess {
    private DirectAccess() {}

    public static Dataset<Row> read(SparkSession spark, Table table) {
        return SparkLine.dataset(spark, relation(table));
    }

    public static void append(Table table, Dataset<Row> rows, Map<String, String> options) {
        Plans.run(rows.sparkSession(), Nodes.append(relation(table), plan(rows), options));
    }

    public static void appendByPosition(Table table, Dataset<Row> rows, Map<String, String> options) {
        Plans.run(rows.sparkSession(), Nodes.appendByPosition(relation(table), plan(rows), options));
    }

    public static void overwriteAll(Table table, Dataset<Row> rows, Map<String, String> options) {
        Plans.run(rows.sparkSession(), Nodes.overwriteAll(relation(table), plan(rows), options));
    }

    public static void overwritePartitions(Table table, Dataset<Row> rows, Map<String, String> options) {
        Plans.run(rows.sparkSession(), Nodes.overwritePartitions(relation(table), plan(rows), options));
    }

    /** The relation's catalog holds only the partition transforms, which Spark needs in order to cluster a write. */
    static DataSourceV2Relation relation(Table table) {
        return Plans.relation(table, new PartitionFunctions(), null);
    }

    private static LogicalPlan plan(Dataset<Row> rows) {
        return rows.queryExecution().analyzed();
    }
}
