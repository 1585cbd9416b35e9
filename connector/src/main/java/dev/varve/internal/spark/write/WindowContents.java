package dev.varve.internal.spark.write;

import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.spark.session.WindowFilters;
import dev.varve.internal.table.EmptyPartitionRecord;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.PartitionKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What a table holds in each partition of a window. */
public final class WindowContents {
    /**
     * One partition that has been written to.
     *
     * @param hash the hash of the source that all its rows were computed from; empty if the rows have changed since
     */
    public record Partition(long rows, long contentVersion, Optional<String> hash) {
        /**
         * Adds the rows, and takes the later version and its hash. An overwrite records the removal of the old rows in
         * the same version as the new rows, so on a tie the side with a hash wins.
         */
        private Partition plus(Partition other) {
            Partition later = contentVersion > other.contentVersion
                            || (contentVersion == other.contentVersion && hash.isPresent())
                    ? this
                    : other;
            return new Partition(rows + other.rows, later.contentVersion, later.hash);
        }
    }

    private final Map<Value, Partition> partitions = new HashMap<>();
    private final TablePartitionSpace space;
    private final boolean hasOtherSpecs;

    public WindowContents(TableState table, ScanScope scope) {
        space = WindowFilters.space(table);
        FragmentListing listing = table.list(scope);
        for (EmptyPartitionRecord empty : listing.empties()) {
            space.valueIn(table.structure(), empty.placement())
                    .ifPresent(value -> partitions.merge(
                            value, new Partition(0, empty.contentVersion(), empty.sourceDataHash()), Partition::plus));
        }
        Map<Value, List<LiveFragment>> fragments = new HashMap<>();
        listing.fragments()
                .forEach(live -> space.valueIn(table.structure(), live.placement())
                        .ifPresent(value -> {
                            fragments
                                    .computeIfAbsent(value, unused -> new ArrayList<>())
                                    .add(live);
                            partitions.merge(
                                    value,
                                    new Partition(
                                            live.fragment().liveRows(), live.contentVersion(), live.sourceDataHash()),
                                    Partition::plus);
                        }));
        fragments.forEach((value, all) -> partitions.computeIfPresent(
                value,
                (key, partition) ->
                        all.stream().allMatch(live -> live.sourceDataHash().equals(partition.hash))
                                ? partition
                                : new Partition(partition.rows, partition.contentVersion, Optional.empty())));
        hasOtherSpecs = fragments.values().stream().mapToInt(List::size).sum()
                < listing.fragments().size();
    }

    public static WindowContents of(TableState table, dev.varve.partitioning.Window window) {
        return new WindowContents(table, WindowFilters.scope(table, window));
    }

    /** The keys of the partitions that have been written to. */
    public Stream<PartitionKey> keys() {
        return partitions.keySet().stream().flatMap(value -> space.key(value).stream());
    }

    public Optional<Partition> at(PartitionKey key) {
        return Optional.ofNullable(partitions.get(space.value(key)));
    }

    /**
     * Whether the partition was computed from a source with this hash. False if some fragments have another
     * partitioning, because their rows could belong to any partition.
     */
    public boolean hasSourceHash(PartitionKey key, String hash) {
        return !hasOtherSpecs
                && at(key).flatMap(Partition::hash).filter(hash::equals).isPresent();
    }
}
