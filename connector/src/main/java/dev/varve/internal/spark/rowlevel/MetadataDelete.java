package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.config.OptionUse;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.catalyst.statements.RunningDelete;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.session.TranslatedPredicate;
import dev.varve.internal.spark.write.FilterDelete;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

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
        TranslatedPredicate condition = translate(named.state(), predicates);
        if (!condition.exact()
                || condition.filter().isAll()
                || RunningDelete.lacksRowLevelPlan(spark)) {
            return condition.exact();
        }
        Selection selection = select(RunningDelete.optionsInRowLevelPlan(spark));
        FragmentPruner pruner = FragmentPruner.of(selection.table(), Filter.and(selection.rows(), condition.filter()));
        return selection.table().list(pruner).fragments().stream()
                .allMatch(fragment -> pruner.residual(fragment).isAll());
    }

    public void run(Predicate[] predicates) {
        RunningDelete delete =
                RunningDelete.executing(spark).orElseThrow(() -> VarveRowLevelOperation.unseenStatement(named.state()));
        if (delete.scan().isEmpty()) {
            run(predicates, delete.options(), Filter.all());
        } else if (delete.scan().get() instanceof VarveScan scan) {
            // The scan has taken over the conditions of a view.
            run(predicates, delete.options(), scan.spec().filter());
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
