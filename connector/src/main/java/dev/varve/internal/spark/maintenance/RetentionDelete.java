package dev.varve.internal.spark.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.maintenance.DataRetention;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.write.FilterDelete;
import dev.varve.internal.table.TableState;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Deletes the rows that are past {@code data-retention}. */
final class RetentionDelete {
    private static final int ATTEMPTS = 5;

    private RetentionDelete() {}

    /** Returns the fragments that lost rows. It is an ordinary delete, so the change feed shows it. */
    static List<LiveFragment> run(SparkSession spark, TableState start, Instant now) {
        for (int attempt = 1; ; attempt++) {
            TableState table = start.refreshed();
            try {
                return DataRetention.cutoff(table.version().definition(), now)
                        .map(retention -> FilterDelete.run(spark, table, retention.expired(), Commits.context(spark, table)))
                        .orElse(List.of());
            } catch (VarveException e) {
                if (attempt == ATTEMPTS || !e.code().equals("VARVE_CONFLICT")) {
                    throw e;
                }
            }
        }
    }
}
