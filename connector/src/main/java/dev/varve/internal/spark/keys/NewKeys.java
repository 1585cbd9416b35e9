package dev.varve.internal.spark.keys;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.Relocator;
import dev.varve.internal.commit.conflicts.KeyCheck;
import dev.varve.internal.commit.operations.WithKeyCheck;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.keys.Collisions;
import dev.varve.internal.data.keys.KeyColumns;
import dev.varve.internal.data.keys.KeyGroup;
import dev.varve.internal.data.keys.KeyedRows;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The keys of the rows that a statement adds, to be compared with those that other commits have added meanwhile. */
public record NewKeys(SparkSession spark, TableState table, KeyGroups groups) implements KeyCheck {
    private static final String USE_INSERT =
            "Correct or leave out one of the rows. To have 'on-duplicate' choose between them, write them with INSERT.";

    /**
     * Fails if a statement other than an insert would break the table's key. Otherwise returns the operation, wrapped so
     * that it conflicts with a concurrent commit of one of its keys.
     *
     * @param pending what the statement does to the stored rows. It may reuse the key of a row that it deletes.
     */
    public static Operation requireUnique(
            SparkSession spark,
            TableState table,
            List<NewFragment> added,
            Relocator.Changes pending,
            Operation operation) {
        UniqueKey declared = table.definition().uniqueKey();
        if (declared == null || added.isEmpty()) {
            return operation;
        }
        KeyGroups groups = groupsOf(new KeyColumns(declared, table.structure()), added);
        refuse(
                table.name(),
                RepeatedKeys.first(
                        spark,
                        table.name(),
                        TaskContexts.reading(spark, table),
                        groups.key(),
                        groups.against(table.list(groups.scope()).fragments(), pending)));
        return new WithKeyCheck(new NewKeys(spark, table, groups), operation);
    }

    /** Fails if the first fragments of a new table break its key. */
    public static void requireDistinct(SparkSession spark, WriteContext context, List<NewFragment> added) {
        KeyColumns.of(context)
                .ifPresent(key -> refuse(
                        context.tableName(),
                        RepeatedKeys.first(
                                spark,
                                context.tableName(),
                                TaskContexts.reading(spark, context),
                                key,
                                groupsOf(key, added).alone())));
    }

    @Override
    public ScanScope scope() {
        return groups.scope();
    }

    @Override
    public boolean sharesKeyWith(List<LiveFragment> fragments) {
        // Keys that repeat among the statement's own rows have been dealt with, so only the stored side matters.
        List<KeyGroup> overlapping = groups.against(fragments, Relocator.Changes.NONE).stream()
                .filter(group -> !group.stored().isEmpty())
                .map(group -> new KeyGroup(
                        group.incoming().stream().map(rows -> rows.inSet(0)).toList(), group.stored()))
                .toList();
        ReadContext reading = TaskContexts.reading(spark, table);
        KeyColumns key = groups.key();
        return Jobs.mapLarge(
                        spark,
                        "comparison of keys with other commits to " + table.name(),
                        overlapping,
                        group -> Collisions.anyWithStored(key, reading, group))
                .contains(true);
    }

    private static KeyGroups groupsOf(KeyColumns key, List<NewFragment> added) {
        return new KeyGroups(
                key,
                added.stream()
                        .map(fragment -> KeyedRows.of(key, fragment, KeyedRows.UNKNOWN))
                        .toList());
    }

    private static void refuse(String table, Optional<String> repeated) {
        repeated.ifPresent(key -> {
            throw KeyColumns.repeated(table, key, USE_INSERT);
        });
    }
}
