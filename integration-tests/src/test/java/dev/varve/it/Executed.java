package dev.varve.it;

import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.CommandResultExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** The physical plan of a query that has run. */
record Executed(List<String> rows, List<SparkPlan> nodes) {
    static Executed of(Dataset<Row> query) {
        List<String> rows = LakeTest.inOrder(query);
        return new Executed(rows, flatten(query.queryExecution().executedPlan()).toList());
    }

    /** Runs a statement that writes. */
    static Executed statement(SparkSession spark, String sql) {
        SparkPlan command = ((CommandResultExec) spark.sql(sql).queryExecution().executedPlan()).commandPhysicalPlan();
        return new Executed(List.of(), flatten(command).toList());
    }

    long sorts() {
        return nodes.stream().filter(SortExec.class::isInstance).count();
    }

    long shuffles() {
        return nodes.stream().filter(ShuffleExchangeExec.class::isInstance).count();
    }

    /** The size of each partition of the first shuffle. */
    List<Long> shuffledBytesByTask() {
        ShuffleExchangeExec shuffle = (ShuffleExchangeExec) nodes.stream()
                .filter(ShuffleExchangeExec.class::isInstance)
                .findFirst()
                .orElseThrow();
        return Arrays.stream(
                        shuffle.mapOutputStatisticsFuture().value().get().get().bytesByPartitionId())
                .boxed()
                .toList();
    }

    List<BatchScanExec> scans() {
        return nodes.stream()
                .filter(BatchScanExec.class::isInstance)
                .map(BatchScanExec.class::cast)
                .toList();
    }

    long metric(String name) {
        return scans().stream().mapToLong(scan -> scan.longMetric(name).value()).sum();
    }

    List<String> scannedColumns() {
        return List.of(scans().get(0).schema().fieldNames());
    }

    private static Stream<SparkPlan> flatten(SparkPlan plan) {
        List<SparkPlan> children = plan instanceof AdaptiveSparkPlanExec adaptive
                ? List.of(adaptive.executedPlan())
                : plan instanceof QueryStageExec stage ? List.of(stage.plan()) : ScalaCollections.list(plan.children());
        return Stream.concat(Stream.of(plan), children.stream().flatMap(Executed::flatten));
    }
}
