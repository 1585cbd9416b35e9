package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import dev.varve.internal.config.TimeInput;
import dev.varve.internal.spark.catalyst.SqlText;
import dev.varve.internal.spark.rollups.Rollup;
import dev.varve.internal.spark.rollups.RollupRecipe;
import dev.varve.internal.spark.selection.WriteAuditPublish;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.session.WindowFilters;
import dev.varve.internal.table.TableState;
import dev.varve.partitioning.TimeKey;
import dev.varve.partitioning.TimeWindow;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;

/** The procedure that keeps roll-ups up to date. */
final class RollupRoutines {
    static final List<Routine> ALL = List.of(new Routine(
            "materialize",
            "Builds the partitions of a roll-up whose inputs have changed",
            List.of(
                    Parameter.TABLE,
                    Parameter.text("source"),
                    Parameter.text("query"),
                    Parameter.text("window"),
                    Parameter.number("lookback"),
                    Parameter.number("lookback_offset"),
                    Parameter.text("lookback_from"),
                    Parameter.flag("force"),
                    Parameter.DRY_RUN),
            Rollup.RESULT,
            RollupRoutines::materialize));

    private RollupRoutines() {}

    private static List<Row> materialize(Invocation call) {
        TableState target = call.table();
        WriteAuditPublish.requireOff(call.spark(), target.name(), target.version(), "materialize");
        RollupRecipe given = RollupRecipe.of(target, call.text("source"), call.text("query"));
        TableState source = call.table(given.source());
        // Store the source's name without its catalog, because another session may give the catalog a different name.
        String stored = source.name()
                .substring(SqlText.quoteIfNeeded(call.catalog().name()).length() + 1);
        Rollup rollup =
                new Rollup(call.spark(), target, source, new RollupRecipe(stored, given.query()), call.flag("force"));
        return rollup.refresh(
                requestedPartitions(call, target).orElseGet(rollup::impliedPartitions), call.flag("dry_run"));
    }

    private static Optional<List<TimeKey>> requestedPartitions(Invocation call, TableState target) {
        Optional<Long> lookback = call.number("lookback");
        if (lookback.isPresent()
                ? call.text("window").isPresent()
                : (call.number("lookback_offset").isPresent()
                        || call.text("lookback_from").isPresent())) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "The window and lookback arguments for " + target.name() + " do not fit together.",
                    "Give either window or lookback; lookback_offset and lookback_from go with lookback.");
        }
        return lookback.map(count -> WindowFilters.lookback(
                                target,
                                count,
                                call.number("lookback_offset").orElse(1L),
                                call.text("lookback_from")
                                        .map(text -> TimeInput.parse("The argument lookback_from", text)),
                                Sessions.zone(call.spark()))
                        .map(TimeWindow::keys)
                        .orElse(List.of()))
                .or(() -> call.text("window").map(text -> TimeWindow.parse(text).keys()));
    }
}
