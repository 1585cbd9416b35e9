package dev.varve.partitioning;

import dev.varve.VarveException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A partition for every year, month, day or hour.
 *
 * @param column the name of the time column
 * @param type the column's type
 * @param granularity the length of each partition
 * @param start the first partition that may be written, or null if there is no first
 * @param allowWindow whether one job may write several partitions
 */
public record TimeSpace(
        String column,
        TimeType type,
        Granularity granularity,
        @Nullable TimeKey start,
        boolean allowWindow) implements PartitionSpace {
    static final String KIND = "time";

    /**
     * Refuses hourly partitions of a {@code DATE} column. A start of another granularity is converted, and must begin
     * at the same time as a partition.
     */
    public TimeSpace {
        if (type == TimeType.DATE && granularity == Granularity.HOUR) {
            throw VarveException.of(
                    SpaceJson.INVALID,
                    "Cannot divide the DATE column " + Sql.name(column) + " into hours.",
                    "Use days, months or years.");
        }
        if (start != null) {
            TimeKey first = TimeKey.containing(granularity, start.bounds().from());
            if (!first.bounds().from().equals(start.bounds().from())) {
                throw VarveException.of(
                        SpaceJson.INVALID,
                        "Partitions cannot start at " + start + ", which is inside the " + granularity.noun() + " "
                                + first + ".",
                        "Start at " + first + " or " + first.plus(1) + ".");
            }
            start = first;
        }
    }

    /** A space with no start, in which each job writes one partition. */
    public static TimeSpace of(String column, TimeType type, Granularity granularity) {
        return new TimeSpace(column, type, granularity, null, false);
    }

    /** This space without the partitions before {@code first}. */
    public TimeSpace startingAt(TimeKey first) {
        return new TimeSpace(column, type, granularity, first, allowWindow);
    }

    /** A copy of this space in which one job may write several partitions. */
    public TimeSpace allowingWindows() {
        return new TimeSpace(column, type, granularity, start, true);
    }

    @Override
    public String kind() {
        return KIND;
    }

    @Override
    public TimeKey key(String text) {
        TimeKey key = TimeKey.parse(text);
        if (key.granularity() != granularity) {
            throw wrongGranularity("The key " + key + " names no partition: " + Sql.name(column));
        }
        return key;
    }

    /** Reads a window of any granularity: a table of days can be read by the month or by the hour. */
    @Override
    public TimeWindow window(String text) {
        return TimeWindow.parse(text);
    }

    @Override
    public void check(@Nullable Window window, String table) {
        Window given = WindowRules.require(window, table, granularity.example());
        String attempt = "Cannot write " + given + " of " + table;
        if (!(given instanceof TimeWindow run) || run.granularity() != granularity) {
            throw wrongGranularity(attempt + ": the table");
        }
        if (start != null && run.first().ordinal() < start.ordinal()) {
            throw VarveException.of(
                    "VARVE_WINDOW_BEFORE_START",
                    attempt + ": its partitions start at " + start + ".",
                    "Begin the window there or later, or change 'partition-start'.");
        }
        WindowRules.checkAllowed(run, allowWindow, table);
    }

    @Override
    public boolean compatible(PartitionSpace other) {
        return other instanceof TimeSpace time
                && granularity == time.granularity
                && Objects.equals(start, time.start)
                && allowWindow == time.allowWindow;
    }

    @Override
    public String rowFilter(Window window) {
        if (!(window instanceof TimeWindow run)) {
            throw wrongGranularity("Cannot select " + window + ": " + Sql.name(column));
        }
        String name = Sql.name(column);
        return "(" + name + " >= " + Sql.bound(type, run.bounds().from()) + " AND " + name + " < "
                + Sql.bound(type, run.bounds().to()) + ")";
    }

    /** The last {@code n} finished partitions: {@link #lookback(ZonedDateTime, long, long)} with an offset of 1. */
    public Optional<TimeWindow> lookback(ZonedDateTime now, long n) {
        return lookback(now, n, 1);
    }

    /**
     * A window of {@code n} partitions, the last of which lies {@code offset} partitions before the current one.
     * Partitions before the start are left out. The current day, month or year is taken in {@code now}'s time zone, and
     * the current hour in UTC.
     *
     * @param n 1 or more
     * @param offset 0 to end with the current partition, or more
     * @return empty if all of them lie before the start
     */
    public Optional<TimeWindow> lookback(ZonedDateTime now, long n, long offset) {
        if (n < 1 || offset < 0 || Math.max(n, offset) > Integer.MAX_VALUE) {
            throw VarveException.of(
                    "VARVE_INVALID_LOOKBACK",
                    "Cannot look back " + n + " partitions at an offset of " + offset + ".",
                    "Use a lookback of 1 or more and an offset of 0 or more, neither over " + Integer.MAX_VALUE + ".");
        }
        LocalDateTime clock =
                (granularity == Granularity.HOUR ? now.withZoneSameInstant(ZoneOffset.UTC) : now).toLocalDateTime();
        long last = TimeKey.containing(granularity, clock).ordinal() - offset;
        long first = Math.max(last - n + 1, start == null ? Long.MIN_VALUE : start.ordinal());
        if (first > last) {
            return Optional.empty();
        }
        return Optional.of(new TimeWindow(TimeKey.at(granularity, first), TimeKey.at(granularity, last)));
    }

    private VarveException wrongGranularity(String subject) {
        return VarveException.of(
                "VARVE_WRONG_GRANULARITY",
                subject + " is partitioned by " + granularity.noun() + ".",
                "Write keys such as " + granularity.example() + ".");
    }
}
