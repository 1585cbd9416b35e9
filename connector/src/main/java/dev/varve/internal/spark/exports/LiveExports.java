package dev.varve.internal.spark.exports;

import dev.varve.VarveException;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.spark.session.CommitListener;
import dev.varve.internal.table.TableState;
import org.apache.spark.sql.SparkSession;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Refreshes a table's exports after each commit, if the table has {@code export-refresh = on-commit}. Loading this
 * class needs no Iceberg.
 */
public final class LiveExports implements CommitListener {
    private static final Logger LOG = LoggerFactory.getLogger(LiveExports.class);

    /** A commit that leaves main as it was also leads to a refresh, because an earlier one may have failed. */
    @Override
    public void afterCommit(SparkSession spark, TableState table, Operation operation) {
        if (operation instanceof ExportPins.Change
                || table.version().exports().isEmpty()
                || !TableSettings.of(table.version().definition()).refreshesExportsOnCommit()) {
            return;
        }
        for (ExportTarget target : Exports.of(table)) {
            try {
                Exports.follow(spark, table, target);
            } catch (VarveException e) {
                LOG.warn(
                        "Version {} of {} is committed, but the export {} was not refreshed. The next commit tries"
                                + " again. If the export is gone, call export_iceberg or maintain.",
                        table.version().version(),
                        table.name(),
                        target.name(),
                        e);
            }
        }
    }
}
