package dev.varve.internal.report;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.table.EmptyPartitionRecord;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.Granularity;
import dev.varve.partitioning.ListKey;
import dev.varve.partitioning.ListSpace;
import dev.varve.partitioning.TimeKey;
import dev.varve.partitioning.TimeSpace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A run of partitions that hold no row and were not computed as empty.
 *
 * @param window the partitions, in the syntax of the {@code window} option
 * @param eventTime the times that they cover; absent unless the table is partitioned by event time
 */
record PartitionGap(
        String window, long partitions, @Nullable Interval eventTime) {
    private record Run(int first, int last) {}

    /**
     * Finds the gaps. With time partitions, these lie between the first and the last partition that exist. With
     * declared values, each value without a partition is a gap.
     */
    static List<PartitionGap> in(TableDefinition definition, FragmentListing listing) {
        return TablePartitionSpace.of(definition)
                .map(space -> space.space() instanceof TimeSpace time
                        ? ofTimes(definition.structure(), space.field(), time.granularity(), listing)
                        : ofValues(definition.structure(), space, listing))
                .orElse(List.of());
    }

    private static List<PartitionGap> ofTimes(
            TableStructure structure, PartitionField field, Granularity unit, FragmentListing listing) {
        List<Run> present = new ArrayList<>();
        Type type = structure.schema().field(field.sourceId()).type();
        computed(listing)
                .forEach(placement ->
                        valueOf(structure, field, placement).ifPresent(value -> add(present, value, value)));
        for (LiveFragment live : listing.fragments()) {
            Optional<Value> own = valueOf(structure, field, live.placement());
            if (own.isPresent()) {
                add(present, own.get(), own.get());
                continue;
            }
            // A fragment of an earlier spec may have rows in every partition that its bounds reach.
            ValueBounds bounds = live.stats(field.sourceId(), field.sourceId())
                    .map(ValueBounds::of)
                    .orElse(ValueBounds.unknown());
            if (bounds.lower() != null && bounds.upper() != null) {
                add(present, field.apply(type, bounds.lower()), field.apply(type, bounds.upper()));
            } else if (bounds.hasValue()) {
                return List.of();
            }
        }
        present.sort(Comparator.comparingInt(Run::first));
        boolean ofEvents = Objects.equals(structure.timeColumns().event(), field.sourceId());
        List<PartitionGap> gaps = new ArrayList<>();
        long next = present.isEmpty() ? 0 : present.get(0).first;
        for (Run run : present) {
            if (run.first > next) {
                gaps.add(between(new TimeKey(unit, (int) next), new TimeKey(unit, run.first - 1), ofEvents));
            }
            next = Math.max(next, run.last + 1L);
        }
        return gaps;
    }

    private static List<PartitionGap> ofValues(
            TableStructure structure, TablePartitionSpace space, FragmentListing listing) {
        Set<Optional<Value>> present = Stream.concat(
                        computed(listing), listing.fragments().stream().map(LiveFragment::placement))
                .map(placement -> valueOf(structure, space.field(), placement))
                .collect(Collectors.toSet());
        // A fragment of an earlier spec may hold any value.
        return present.contains(Optional.<Value>empty())
                ? List.of()
                : ((ListSpace) space.space())
                        .values().stream()
                                .filter(text -> !present.contains(Optional.of(space.value(new ListKey(text)))))
                                .map(text -> new PartitionGap(text, 1, null))
                                .toList();
    }

    private static Stream<FragmentPlacement> computed(FragmentListing listing) {
        return listing.empties().stream().filter(EmptyPartitionRecord::computed).map(EmptyPartitionRecord::placement);
    }

    /** A placement's value for a partition field; empty if the placement's spec lacks the field. */
    private static Optional<Value> valueOf(
            TableStructure structure, PartitionField field, FragmentPlacement placement) {
        int at = structure.spec(placement.specId()).fields().indexOf(field);
        return at < 0 ? Optional.empty() : Optional.of(placement.partition().get(at));
    }

    private static void add(List<Run> runs, Value first, Value last) {
        if (first instanceof Value.Int low && last instanceof Value.Int high) {
            runs.add(new Run(Math.toIntExact(low.value()), Math.toIntExact(high.value())));
        }
    }

    private static PartitionGap between(TimeKey first, TimeKey last, boolean ofEvents) {
        return new PartitionGap(
                first.equals(last) ? first.toString() : first + ".." + last,
                (long) last.ordinal() - first.ordinal() + 1,
                ofEvents
                        ? new Interval(
                                PlotAxis.micros(first.bounds().from()),
                                PlotAxis.micros(last.bounds().to()))
                        : null);
    }
}
