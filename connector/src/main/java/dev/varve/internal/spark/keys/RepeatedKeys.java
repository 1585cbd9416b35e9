package dev.varve.internal.spark.keys;

import dev.varve.VarveException;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.keys.Collisions;
import dev.varve.internal.data.keys.KeyColumns;
import dev.varve.internal.data.keys.KeyGroup;
import dev.varve.internal.data.keys.KeyedRows;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** Searches for keys that occur twice. */
public final class RepeatedKeys {
    private RepeatedKeys() {}

    /** One key that occurs twice among the rows of a snapshot, spelled out. The table gives the schema to read them with. */
    public static Optional<String> in(SparkSession spark, TableState table, UniqueKey declared, Snapshot snapshot) {
        KeyColumns key = new KeyColumns(declared, table.structure());
        List<LiveFragment> fragments =
                FragmentListing.of(table.store(), snapshot, ScanScope.ALL).fragments();
        return first(spark, table.name(), TaskContexts.reading(spark, table), key, groupsOf(key, fragments));
    }

    /** Fails if a key occurs twice in a snapshot. {@code refusal} is how the message begins. */
    public static void requireNone(
            SparkSession spark, TableState table, UniqueKey key, Snapshot snapshot, String refusal, String remedy) {
        in(spark, table, key, snapshot).ifPresent(repeated -> {
            throw VarveException.of(
                    KeyColumns.DUPLICATE,
                    refusal + ", several rows have the key " + repeated + ". Nothing was changed.",
                    remedy);
        });
    }

    /** Groups a table's own fragments as if they were incoming, so that they are compared with one another. */
    public static List<KeyGroup> groupsOf(KeyColumns key, List<LiveFragment> fragments) {
        return new KeyGroups(
                        key,
                        fragments.stream()
                                .map(live ->
                                        KeyedRows.of(key, live, live.fragment().files()))
                                .toList())
                .alone();
    }

    static Optional<String> first(
            SparkSession spark, String table, ReadContext reading, KeyColumns key, List<KeyGroup> groups) {
        return Jobs.map(
                        spark,
                        "search of " + table + " for repeated keys",
                        groups.stream().filter(KeyGroup::mayRepeatKey).toList(),
                        Jobs.tasks(spark),
                        group -> Collisions.first(key, reading, group))
                .stream()
                .flatMap(List::stream)
                .findFirst();
    }
}
