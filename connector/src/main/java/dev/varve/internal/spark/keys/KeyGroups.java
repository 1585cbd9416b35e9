package dev.varve.internal.spark.keys;

import dev.varve.internal.commit.Relocator;
import dev.varve.internal.data.keys.KeyColumns;
import dev.varve.internal.data.keys.KeyGroup;
import dev.varve.internal.data.keys.KeyedRows;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.collections4.ListUtils;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/** Divides incoming rows into groups by partition and range of keys, and finds the stored fragments that each group overlaps. */
public record KeyGroups(KeyColumns key, List<KeyedRows> incoming) {
    private record Span(List<KeyedRows> rows, ValueBounds bounds) {
        Value start() {
            return bounds.hasNull() || bounds.lower() == null ? Value.ofNull() : bounds.lower();
        }

        /** Null if it is unknown. */
        @Nullable
        Value end() {
            return bounds.hasValue() ? bounds.upper() : Value.ofNull();
        }
    }

    /** The fragments that may hold a key of the incoming rows. */
    public ScanScope scope() {
        return pruner(incoming);
    }

    /** The groups, compared with no stored row. */
    public List<KeyGroup> alone() {
        return against(List.of(), Relocator.Changes.NONE);
    }

    /** The groups, compared with the rows of these fragments that {@code pending} does not delete. */
    public List<KeyGroup> against(List<LiveFragment> stored, Relocator.Changes pending) {
        int specId = incoming.isEmpty()
                ? key.structure().defaultSpecId()
                : incoming.get(0).partition().specId();
        boolean byPartition = key.key().determines(key.structure().spec(specId))
                && incoming.stream().allMatch(rows -> rows.partition().specId() == specId);
        Set<Long> removed =
                pending.removed().stream().map(live -> live.fragment().id()).collect(Collectors.toSet());
        Map<Long, List<DeletionFile>> deletions = pending.changed().stream()
                .map(RowChange::change)
                .collect(Collectors.toMap(
                        FragmentChange::fragmentId, change -> change.files().deletions(), ListUtils::union));

        Map<List<Value>, List<LiveFragment>> storedByPartition = new TreeMap<>(Value::compareKeys);
        List<LiveFragment> anywhere = new ArrayList<>();
        stored.stream()
                .filter(live -> !removed.contains(live.fragment().id()))
                .forEach(live -> (byPartition && live.placement().specId() == specId
                                ? storedByPartition.computeIfAbsent(
                                        live.placement().partition(), unused -> new ArrayList<>())
                                : anywhere)
                        .add(live));
        Map<List<Value>, List<KeyedRows>> incomingByPartition = incoming.stream()
                .collect(Collectors.groupingBy(
                        rows -> byPartition ? rows.partition().partition() : List.<Value>of(),
                        () -> new TreeMap<>(Value::compareKeys),
                        Collectors.toList()));

        // A missed commit may have used a later spec, whose partitions the pruner cannot judge.
        Set<Integer> knownSpecs =
                key.structure().specs().stream().map(PartitionSpec::id).collect(Collectors.toSet());
        List<KeyGroup> groups = new ArrayList<>();
        incomingByPartition.forEach((partition, rows) -> clusters(rows).forEach(cluster -> {
            ScanScope overlapped = pruner(cluster);
            groups.add(new KeyGroup(
                    cluster,
                    ListUtils.union(storedByPartition.getOrDefault(partition, List.of()), anywhere).stream()
                            .filter(live ->
                                    !knownSpecs.contains(live.placement().specId()) || overlapped.mayMatch(live))
                            .map(live -> KeyedRows.of(
                                    key,
                                    live,
                                    live.fragment()
                                            .files()
                                            .plus(FragmentFiles.ofDeletions(deletions.getOrDefault(
                                                    live.fragment().id(), List.of())))))
                            .toList()));
        }));
        return groups;
    }

    private FragmentPruner pruner(List<KeyedRows> rows) {
        return new FragmentPruner(
                key.structure(),
                key.structure().schema(),
                rows.isEmpty() ? Filter.none() : key.within(KeyedRows.boundsOf(rows)));
    }

    /**
     * Divides one partition's rows wherever their ranges in the key's first column leave a gap. Rows in memory stay
     * together, so that they become one fragment. Each cluster keeps the order in which its rows arrived.
     */
    private static List<List<KeyedRows>> clusters(List<KeyedRows> partition) {
        List<KeyedRows> held =
                partition.stream().filter(rows -> rows.fragment() == null).toList();
        List<Span> spans = Stream.concat(
                        Stream.of(held),
                        partition.stream()
                                .filter(rows -> rows.fragment() != null)
                                .map(List::of))
                .filter(rows -> !rows.isEmpty())
                .map(rows -> new Span(rows, KeyedRows.boundsOf(rows).get(0)))
                .sorted(Comparator.comparing(Span::start))
                .toList();

        IdentityHashMap<KeyedRows, Integer> clusterOf = new IdentityHashMap<>();
        int cluster = 0;
        Value end = spans.get(0).start();
        for (Span span : spans) {
            cluster += end != null && span.start().compareTo(end) > 0 ? 1 : 0;
            Value own = span.end();
            end = end == null || own == null ? null : ObjectUtils.max(end, own);
            for (KeyedRows rows : span.rows()) {
                clusterOf.put(rows, cluster);
            }
        }
        return List.copyOf(partition.stream()
                .collect(Collectors.groupingBy(
                        rows -> Objects.requireNonNull(clusterOf.get(rows)), TreeMap::new, Collectors.toList()))
                .values());
    }
}
