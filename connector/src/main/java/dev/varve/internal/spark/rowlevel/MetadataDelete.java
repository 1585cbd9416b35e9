package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.config.OptionUse;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.catalyst.RunningStatement;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.TranslatedPredicate;
import dev.varve.internal.spark.write.FilterDelete;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTableWithFilters;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TruncateTable;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * A {@code DELETE} or {@code TRUNCATE} that Spark hands over as a filter, in place of a plan. Spark passes neither the
 * target's options nor the conditions of a view with it, so those are taken from the running statement.
 */
public record MetadataDelete(SparkSession spark, NamedTable named) {
    /**
     * Whether to take it so. That pays where each fragment goes wholly or not at all, so that no data is read or written. It
     * is the only way for a {@code DELETE} that has no condition or goes through a view, for which Spark makes no plan.
     */
    public boolean takes(Predicate[] predicates) {
        List<LogicalPlan> statement = RunningStatement.of(spark).stream()
                .flatMap(RunningStatement::analyzed)
                .toList();
        TranslatedPredicate condition = translate(named.state(), predicates);
        if (!condition.exact()
                || condition.filter().isAll()
                || statement.stream().anyMatch(DeleteFromTable.class::isInstance)) {
            return condition.exact();
        }
        Selection selection = select(statement.stream()
                .flatMap(node ->
                        node instanceof WriteDelta write && write.originalTable() instanceof DataSourceV2Relation target
                                ? Stream.of(target.options().asCaseSensitiveMap())
                                : Stream.empty())
                .findFirst()
                .orElse(Map.of()));
        FragmentPruner pruner = FragmentPruner.of(selection.table(), Filter.and(selection.rows(), condition.filter()));
        return selection.table().list(pruner).fragments().stream()
                .allMatch(fragment -> pruner.residual(fragment).isAll());
    }

    public void run(Predicate[] predicates) {
        LogicalPlan command = RunningStatement.of(spark)
                .flatMap(running -> running.optimized()
                        .filter(node -> !(node instanceof WithCTE))
                        .findFirst())
                .orElseThrow(() -> VarveRowLevelOperation.unseenStatement(named.state()));
        if (command instanceof TruncateTable) {
            run(predicates, Map.of(), Filter.all());
        } else if (command instanceof DeleteFromTableWithFilters delete
                && delete.table() instanceof DataSourceV2Relation target) {
            run(predicates, target.options().asCaseSensitiveMap(), Filter.all());
        } else if (command instanceof DeleteFromTable delete
                && delete.table() instanceof DataSourceV2ScanRelation target
                && target.scan() instanceof VarveScan scan) {
            // The scan has taken over the conditions of a view.
            run(
                    predicates,
                    target.relation().options().asCaseSensitiveMap(),
                    scan.spec().filter());
        } else {
            throw VarveRowLevelOperation.unseenStatement(named.state());
        }
    }

    /** Deletes the rows that pass the predicates, the options and one more filter. */
    public void run(Predicate[] predicates, Map<String, String> options, Filter within) {
        Selection selection = select(options);
        TableState table = selection.table();
        FilterDelete.run(
                spark,
                table,
                Filter.and(List.of(
                        within, selection.rows(), translate(table, predicates).filter())),
                new WriteOptions(selection.options()).commitContext(spark, table.ref()));
    }

    private Selection select(Map<String, String> options) {
        return named.forStatement(spark, OptionUse.UPDATE_OR_DELETE, options);
    }

    private static TranslatedPredicate translate(TableState table, Predicate[] predicates) {
        return TranslatedPredicate.of(
                List.of(predicates), table.schema(), table.layout().timeColumns());
    }
}
