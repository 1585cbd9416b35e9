package dev.varve.internal.spark.systemtables;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.table.EmptyPartitionRecord;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.PartitionKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * The system table {@code t.partitions}. It also lists the partitions that a job computed and found empty, so that
 * users can tell them from partitions that were never computed.
 */
final class PartitionsTable {
    static final String COLUMNS =
            "partition STRING, key STRING, spec_id INT, rows BIGINT, size_bytes BIGINT, fragments INT, overlays INT,"
                    + " min_event_time TIMESTAMP, max_event_time TIMESTAMP, min_insert_time TIMESTAMP, max_insert_time TIMESTAMP,"
                    + " content_version BIGINT, updated TIMESTAMP, source_data_hash STRING";

    private PartitionsTable() {}

    static Stream<Row> rows(TableState table) {
        FragmentListing listing = table.list(ScanScope.ALL);
        Optional<TablePartitionSpace> space =
                table.structure().equals(table.version().structure())
                        ? TablePartitionSpace.of(table.version().definition())
                        : Optional.empty();
        Function<FragmentPlacement, Optional<PartitionKey>> key = placement -> space.flatMap(
                known -> known.valueIn(table.structure(), placement).flatMap(known::key));
        Map<FragmentPlacement, List<LiveFragment>> partitions =
                new TreeMap<>(Comparator.comparingInt(FragmentPlacement::specId)
                        .thenComparing(FragmentPlacement::partition, Value::compareKeys));
        listing.fragments()
                .forEach(live -> partitions
                        .computeIfAbsent(live.placement().partitionOnly(), unused -> new ArrayList<>())
                        .add(live));
        Set<Optional<PartitionKey>> filled =
                partitions.keySet().stream().map(key).collect(Collectors.toSet());
        Map<FragmentPlacement, EmptyPartitionRecord> empties = listing.empties().stream()
                .collect(Collectors.toMap(empty -> empty.placement().partitionOnly(), empty -> empty));
        empties.forEach((partition, empty) -> {
            if (empty.computed() && (key.apply(partition).isEmpty() || !filled.contains(key.apply(partition)))) {
                partitions.putIfAbsent(partition, List.of());
            }
        });
        return partitions.entrySet().stream()
                .map(each -> row(
                        table, each.getKey(), key.apply(each.getKey()), each.getValue(), empties.get(each.getKey())));
    }

    private static Row row(
            TableState table,
            FragmentPlacement partition,
            Optional<PartitionKey> key,
            List<LiveFragment> fragments,
            @Nullable EmptyPartitionRecord empty) {
        FragmentPlacement times =
                fragments.stream().map(LiveFragment::placement).reduce(partition, FragmentPlacement::covering);
        Stamp last = Stream.concat(
                        fragments.stream()
                                .map(live -> new Stamp(
                                        live.contentVersion(),
                                        live.updated(),
                                        live.sourceDataHash().orElse(null))),
                        Stream.ofNullable(empty)
                                .map(entry -> new Stamp(
                                        entry.contentVersion(),
                                        entry.updated(),
                                        entry.sourceDataHash().orElse(null))))
                .max(Comparator.comparingLong(Stamp::contentVersion))
                .orElseThrow();
        return ComputedRows.row(
                Labels.partition(table.structure(), partition),
                key.map(Object::toString).orElse(null),
                partition.specId(),
                fragments.stream().mapToLong(live -> live.fragment().liveRows()).sum(),
                fragments.stream().mapToLong(ContentTables::bytes).sum(),
                fragments.size(),
                fragments.stream()
                        .mapToInt(live -> live.fragment().files().overlays().size())
                        .sum(),
                Labels.min(times.eventTime()),
                Labels.max(times.eventTime()),
                Labels.min(times.insertTime()),
                Labels.max(times.insertTime()),
                last.contentVersion(),
                Micros.instant(last.updated()),
                last.sourceDataHash());
    }
}
