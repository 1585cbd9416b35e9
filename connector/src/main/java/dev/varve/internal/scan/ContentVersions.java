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
 * Tells in which version the rows of a range of event times last changed. It works on whole partitions, because a
 * compaction keeps a partition's content version but changes the time ranges of its fragments.
 */
public final class ContentVersions {
    /** The last version that changed some partitions, and the number of rows that they hold. */
    public record Content(long version, long rows) {
        private static final Content NONE = new Content(-1, 0);

        /** The content of all partitions in a listing. */
        public static Content of(FragmentListing listing) {
            return Stream.concat(
                            listing.fragments().stream()
                                    .map(live -> new Content(
                                            live.contentVersion(),
                                            live.fragment().liveRows())),
                            listing.empties().stream().map(empty -> new Content(empty.contentVersion(), 0)))
                    .reduce(NONE, Content::plus);
        }

        /** The content as text. Stored hashes are computed from this text, so its form must never change. */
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

    /** The table must have an event time, and the listing must include the records of emptied partitions. */
    public ContentVersions(TableStructure structure, FragmentListing listing) {
        listing.fragments()
                .forEach(fragment -> add(
                        structure,
                        fragment.placement(),
                        new Content(
                                fragment.contentVersion(), fragment.fragment().liveRows()),
                        OptionalLong.of(fragment.fragment().id())));
        listing.empties()
                .forEach(empty -> add(
                        structure, empty.placement(), new Content(empty.contentVersion(), 0), OptionalLong.empty()));
    }

    /**
     * The content of the partitions that overlap these times. If two calls give equal results, the rows are equal, even
     * across a rollback, because a version's rows never change. A purge forgets emptied partitions and so can lower the
     * version, but then the number of rows is lower too.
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
    public static Optional<TimeRange> eventTimes(TableStructure structure, FragmentPlacement placement) {
        Field event =
                structure.schema().field(requireNonNull(structure.timeColumns().event()));
        TimeRange always = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);
        ValueBounds bounds = new FieldBounds(structure, structure.schema(), event.id())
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

    private void add(TableStructure structure, FragmentPlacement placement, Content content, OptionalLong fragmentId) {
        eventTimes(structure, placement).ifPresent(partition -> {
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
