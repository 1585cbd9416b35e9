package dev.varve.internal.spark.maintenance;

import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.maintenance.RetryAfterExpiry;
import dev.varve.internal.maintenance.TableFault;
import dev.varve.internal.maintenance.verify.FragmentClaims;
import dev.varve.internal.maintenance.verify.MetadataAudit;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.keys.RepeatedKeys;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Runs {@code verify}: checks a table's metadata, and then compares the rows with the metadata. */
public final class Verification {
    private Verification() {}

    /**
     * Returns the table's faults, if it has any.
     *
     * @param allSnapshots whether to read the rows of every kept snapshot, or only of those that refs and exports point
     *     to
     */
    public static List<TableFault> run(SparkSession spark, TableState table, boolean allSnapshots) {
        ReadContext context = TaskContexts.reading(spark, table);
        return RetryAfterExpiry.read(table.store(), floor -> {
            MetadataAudit.Result metadata = MetadataAudit.run(table.store(), floor, allSnapshots);
            List<FragmentClaims> fragments = metadata.snapshots().values().stream()
                    .flatMap(List::stream)
                    .distinct()
                    .toList();
            long bytes = fragments.stream()
                    .mapToLong(claims -> claims.fragment().files().valueBytes())
                    .sum();
            int tasks = (int) Math.max(
                    Jobs.tasks(spark),
                    Math.min(fragments.size(), bytes / Sessions.sizing(spark).maxTaskBytes()));
            List<TableFault> faults = new ArrayList<>(metadata.faults());
            Jobs.map(
                            spark,
                            "verify of " + table.name() + ": " + fragments.size() + " fragments",
                            fragments,
                            tasks,
                            claims -> FragmentCheck.run(context, claims))
                    .forEach(faults::addAll);
            if (faults.isEmpty()) {
                metadata.snapshots()
                        .forEach((snapshot, claims) -> faults.addAll(RowIdCheck.run(spark, table, snapshot, claims)));
                faults.addAll(repeatedKeys(spark, table.refreshed()));
            }
            return TableFault.distinct(faults.stream());
        });
    }

    private static List<TableFault> repeatedKeys(SparkSession spark, TableState table) {
        UniqueKey key = table.definition().uniqueKey();
        return key == null
                ? List.of()
                : table.version().currentBranches().entrySet().stream()
                        .flatMap(branch -> RepeatedKeys.in(spark, table, key, branch.getValue()).stream()
                                .map(repeated -> new TableFault(
                                        TableFault.Kind.UNIQUE_KEY,
                                        null,
                                        null,
                                        "On the branch '" + branch.getKey() + "', several rows have the key " + repeated
                                                + ".")))
                        .toList();
    }
}
