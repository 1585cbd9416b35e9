package dev.varve.internal.spark.maintenance;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.maintenance.DataRetention;
import dev.varve.internal.metadata.CommitNote;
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

    /**
     * Deletes the rows, and returns the fragments that had some of them. The change feed shows it as an ordinary
     * delete. Its note lets a stream of new rows pass over it.
     */
    static List<LiveFragment> run(SparkSession spark, TableState start, Instant now) {
        return Retry.upTo(ATTEMPTS).on(ErrorKind.CONFLICT::matches).run(attempt -> {
            TableState table = start.refreshed();
            return DataRetention.cutoff(table.version().definition(), now)
                    .map(retention -> FilterDelete.run(spark, table, retention.expired(), context(spark, table)))
                    .orElse(List.of());
        });
    }

    private static CommitContext context(SparkSession spark, TableState table) {
        CommitContext plain = Commits.context(spark, table);
        return plain.with(new CommitNote(plain.note().userMetadata(), true));
    }
}
