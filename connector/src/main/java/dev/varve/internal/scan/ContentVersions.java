package dev.varve.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * When the rows of each stretch of event time last changed. It goes by whole partitions, since compaction keeps a
 * partition's content version and not the time ranges of its fragments.
 */
public final class ContentVersions {
    /** The last version that changed some partitions, and the rows that they hold. */
    public record Content(long version, long rows) {
        private static final Content NONE = new Content(-1, 0);

        /** Of every partition of a listing. */
        public static Content of(FragmentListing listing) {
            return Stream.concat(
                            listing.fragments().stream()
                                    .map(live -> new Content(
                                            live.contentVersion(),
                                            live.fragment().liveRows())),
                            listing.empties().stream().map(empty -> new Content(empty.contentVersion(), 0)))
                    .reduce(NONE, Content::plus);
        }

        /** The form that is hashed, and so must never change. */
        public String text() {
            return version + "/" + rows;
        }

        private Content plus(Content other) {
            return new Content(Math.max(version, other.version), rows + other.rows);
        }
    }

    /**
     * Event times at which the table has or had rows.
     *
     * @param fragmentId the fragment that holds them; absent if they have been removed
     */
    public record Occupied(TimeRange times, OptionalLong fragmentId) {}

    private final Map<TimeRange, Content> partitions = new HashMap<>();
    private final List<Occupied> occupied = new ArrayList<>();

    /** From a listing that includes the markers of removed fragments. The table has an event time. */
    public ContentVersions(TableStructure layout, FragmentListing listing) {
        listing.fragments()
                .forEach(fragment -> add(
                        layout,
                        fragment.placement(),
                        new Content(
                                fragment.contentVersion(), fragment.fragment().liveRows()),
                        OptionalLong.of(fragment.fragment().id())));
        listing.empties()
                .forEach(empty ->
                        add(layout, empty.placement(), new Content(empty.contentVersion(), 0), OptionalLong.empty()));
    }

    /**
     * Of the partitions that overlap these times. A version has one content, so equal answers mean equal rows, even
     * across a rollback. A purge forgets emptied partitions and so can lower the version, but then the rows are fewer.
     */
    public Content within(TimeRange times) {
        return partitions.entrySet().stream()
                .filter(partition -> partition.getKey().min() <= times.max()
                        && times.min() <= partition.getKey().max())
                .map(Map.Entry::getValue)
                .reduce(Content.NONE, Content::plus);
    }

    /** Ranges that cover every event time that the table has or had. */
    public List<Occupied> occupied() {
        return occupied;
    }

    /** The event times that a partition can hold; empty if it holds only NULL. */
    public static Optional<TimeRange> eventTimes(TableStructure layout, FragmentPlacement placement) {
        Field event = layout.schema().field(requireNonNull(layout.timeColumns().event()));
        TimeRange always = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);
        ValueBounds bounds = new FieldBounds(layout, layout.schema(), event.id())
                .of(new FragmentPlacement(placement.specId(), placement.partition(), always, always));
        return !bounds.hasValue()
                ? Optional.empty()
                : Optional.of(new TimeRange(
                        bounds.lower() instanceof Value.Int low
                                ? TimeRange.micros(event.type(), low.value())
                                : always.min(),
                        bounds.upper() instanceof Value.Int high
                                ? TimeRange.micros(event.type(), high.value())
                                : always.max()));
    }

    private void add(TableStructure layout, FragmentPlacement placement, Content content, OptionalLong fragmentId) {
        eventTimes(layout, placement).ifPresent(partition -> {
            partitions.merge(partition, content, Content::plus);
            TimeRange rows = placement.eventTime();
            if (rows != null) {
                long first = Math.max(rows.min(), partition.min());
                long last = Math.min(rows.max(), partition.max());
                occupied.add(new Occupied(new TimeRange(first, last), fragmentId));
            }
        });
    }
}
