package dev.varve.partitioning;

import dev.varve.VarveException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A run of time partitions of one granularity.
 *
 * @param first the earliest partition
 * @param last the latest partition
 */
public record TimeWindow(TimeKey first, TimeKey last) implements Window {
    /** Refuses ends of different granularities, ends in reverse order, and more than {@link #MAX_SIZE} partitions. */
    public TimeWindow {
        Granularity granularity = first.granularity();
        if (granularity != last.granularity()) {
            throw VarveException.of(
                    WindowRules.INVALID,
                    "The window " + first + ".." + last + " mixes " + granularity.noun() + "s and "
                            + last.granularity().noun() + "s.",
                    "Write both ends in one form, such as " + first + ".."
                            + TimeKey.containing(granularity, last.bounds().to().minusHours(1)) + ".");
        }
        if (first.ordinal() > last.ordinal()) {
            throw WindowRules.reversed(first, last);
        }
        long partitions = last.ordinal() + 1L - first.ordinal();
        if (partitions > MAX_SIZE) {
            throw VarveException.of(
                    "VARVE_WINDOW_TOO_LONG",
                    "The window " + first + ".." + last + " has " + partitions + " partitions, over the limit of "
                            + MAX_SIZE + ".",
                    "Use a shorter window.");
        }
    }

    /** The window of one partition. */
    public static TimeWindow of(TimeKey key) {
        return new TimeWindow(key, key);
    }

    /** Reads {@code first..last} or one key, of any granularity. */
    public static TimeWindow parse(String text) {
        int dots = text.indexOf(WindowRules.DOTS);
        if (dots < 0) {
            return of(TimeKey.parse(text));
        }
        String first = text.substring(0, dots);
        String last = text.substring(dots + WindowRules.DOTS.length());
        if (first.isBlank() || last.isBlank()) {
            throw VarveException.of(
                    WindowRules.INVALID,
                    "The window '" + text + "' lacks an end.",
                    "Write first..last, such as 2026-08-11..2026-08-17, or one key.");
        }
        return new TimeWindow(TimeKey.parse(first), TimeKey.parse(last));
    }

    /** The length of each partition. */
    public Granularity granularity() {
        return first.granularity();
    }

    /** The times that the partitions cover together. */
    public TimeBounds bounds() {
        return new TimeBounds(first.bounds().from(), last.bounds().to());
    }

    @Override
    public List<TimeKey> keys() {
        return IntStream.range(0, size()).mapToObj(first::plus).toList();
    }

    @Override
    public int size() {
        return last.ordinal() - first.ordinal() + 1;
    }

    @Override
    public boolean contains(PartitionKey key) {
        return key instanceof TimeKey time
                && time.granularity() == granularity()
                && time.ordinal() >= first.ordinal()
                && time.ordinal() <= last.ordinal();
    }

    @Override
    public String toString() {
        return WindowRules.text(this);
    }
}
