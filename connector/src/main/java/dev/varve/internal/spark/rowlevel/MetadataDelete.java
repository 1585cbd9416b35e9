package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.config.OptionUse;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.spark.catalyst.statements.RunningDelete;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.spark.scan.VarveScan;
import dev.varve.internal.spark.selection.NamedTable;
import dev.varve.internal.spark.selection.Selection;
import dev.varve.internal.spark.write.FilterDelete;
import dev.varve.internal.spark.write.WriteOptions;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/**
 * A {@code DELETE} or {@code TRUNCATE} that Spark passes as a filter, without running a plan. Spark does not pass the
 * target's options or the conditions of a view, so this class reads them from the running statement.
 */
public record MetadataDelete(SparkSession spark, NamedTable named) {
    /**
     * Whether to run this {@code DELETE} as a filter. That is worthwhile if the filter matches either all or none of
     * the rows of each fragment, because no data is then read or written. It is the only choice for a {@code DELETE}
     * that has no condition or goes through a view, because Spark makes no row-level plan for those.
     */
    public boolean canDelete(Predicate[] predicates) {
        TranslatedPredicate condition = translate(named.state(), predicates);
        if (!condition.exact() || condition.filter().isAll() || RunningDelete.lacksRowLevelPlan(spark)) {
            return condition.exact();
        }
        Selection selection = select(RunningDelete.optionsInRowLevelPlan(spark));
        FragmentPruner pruner = FragmentPruner.of(selection.table(), Filter.and(selection.rows(), condition.filter()));
        return selection.table().list(pruner).fragments().stream()
                .allMatch(fragment -> pruner.residual(fragment).isAll());
    }

    public void run(Predicate[] predicates) {
        RunningDelete delete = RunningDelete.executing(spark)
                .orElseThrow(() -> VarveRowLevelOperation.noRunningStatement(named.state()));
        if (delete.scan().isEmpty()) {
            run(predicates, delete.options(), Filter.all());
        } else if (delete.scan().get() instanceof VarveScan scan) {
            // Spark has pushed the conditions of any view into the scan.
            run(predicates, delete.options(), scan.spec().filter());
        } else {
            throw VarveRowLevelOperation.noRunningStatement(named.state());
        }
    }

    /** Deletes the rows that pass the predicates, the options and the filter {@code within}. */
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
                List.of(predicates), table.schema(), table.structure().timeColumns());
    }
}
