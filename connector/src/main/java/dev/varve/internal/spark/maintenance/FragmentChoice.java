package dev.varve.internal.spark.maintenance;

import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SplitRows;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.Split;
import dev.varve.internal.spark.catalyst.statements.SqlCondition;
import dev.varve.internal.spark.predicates.TranslatedPredicate;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** The fragments that a {@code where} argument chooses. */
record FragmentChoice(SparkSession spark, Optional<String> where, String procedure) {
    /**
     * The fragments that may have a matching row. A condition that compares columns with constants is decided from
     * metadata alone. Any other condition is tested on the rows, in a Spark job.
     */
    List<LiveFragment> fragmentsOf(TableState state) {
        if (where.isEmpty()) {
            return state.list(ScanScope.ALL).fragments();
        }
        SqlCondition condition = SqlCondition.parse(spark, state, where.get());
        TranslatedPredicate known = condition.translate(state);
        List<LiveFragment> candidates =
                state.list(FragmentPruner.of(state, known.filter())).fragments();
        if (known.exact()) {
            return candidates;
        }
        ReadContext context = TaskContexts.reading(spark, state);
        List<Boolean> passing = Jobs.map(
                spark,
                procedure + " of " + state.name() + ": finding fragments",
                candidates.stream().map(LiveFragment::fragment).toList(),
                Jobs.tasks(spark),
                fragment -> !SplitRows.matching(context, Split.whole(fragment), condition, 1)
                        .isEmpty());
        return IntStream.range(0, candidates.size())
                .filter(passing::get)
                .mapToObj(candidates::get)
                .toList();
    }
}
