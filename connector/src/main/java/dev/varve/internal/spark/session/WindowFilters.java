package dev.varve.internal.spark.session;

import dev.varve.VarveException;
import dev.varve.internal.config.TimeInput;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.TimeFilters;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.table.TableState;
import dev.varve.partitioning.TimeSpace;
import dev.varve.partitioning.TimeType;
import dev.varve.partitioning.TimeWindow;
import dev.varve.partitioning.Window;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;

/** Converts windows of a table's partitions to filters on its rows. */
public final class WindowFilters {
    private static final TimeRange ANY_TIME = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);

    private WindowFilters() {}

    public static TablePartitionSpace space(TableState table) {
        return TablePartitionSpace.of(table.version().definition())
                .orElseThrow(() -> VarveException.of(
                        "VARVE_NO_PARTITION_SPACE",
                        "Cannot take a window of " + table.name()
                                + ": it has neither a time partition nor a declared list of partition values.",
                        "Partition it by years, months, days or hours, or set 'partition-values.<column>'."));
    }

    public static Filter filter(TableState table, Window window) {
        TablePartitionSpace space = space(table);
        int column = space.field().sourceId();
        if (window instanceof TimeWindow times) {
            // Use the window's own bounds, because a read may name months although the table is partitioned by days.
            return TimeFilters.between(
                    table.schema().field(column),
                    new TimeRange(times.bounds().fromMicros(), times.bounds().toMicros() - 1));
        }
        return new Filter.In(column, window.keys().stream().map(space::value).toList(), false);
    }

    /**
     * Returns the window as a scope. Unlike the filter, it also matches the records of empty partitions, which have no
     * times to test.
     */
    public static ScanScope scope(TableState table, Window window) {
        FragmentPruner rows = FragmentPruner.of(table, filter(table, window));
        return new ScanScope() {
            @Override
            public boolean mayMatch(ManifestBounds manifest) {
                return rows.mayMatch(new ManifestBounds(manifest.specId(), manifest.partitions(), ANY_TIME, ANY_TIME));
            }

            @Override
            public boolean mayMatch(FragmentPlacement placement) {
                return rows.mayMatch(
                        new FragmentPlacement(placement.specId(), placement.partition(), ANY_TIME, ANY_TIME));
            }

            @Override
            public boolean mayMatch(LiveFragment fragment) {
                return rows.mayMatch(fragment);
            }
        };
    }

    /** Returns the finished partitions before the time {@code from}, or before the current time if that is absent. */
    public static Optional<TimeWindow> lookback(
            TableState table, long count, long offset, Optional<TimeInput> from, ZoneId zone) {
        if (!(space(table).space() instanceof TimeSpace times)) {
            throw VarveException.of(
                    "VARVE_NO_PARTITION_SPACE",
                    "Cannot look back in " + table.name() + ": it is not partitioned by time.",
                    "Name the partitions with a window.");
        }
        ZonedDateTime now = from.map(time -> time.at(zone)).orElseGet(() -> ZonedDateTime.now(zone));
        // Partitions of a TIMESTAMP are in UTC. The others follow the wall clock, hours included.
        return times.lookback(
                times.type() == TimeType.TIMESTAMP
                        ? now.withZoneSameInstant(ZoneOffset.UTC)
                        : now.withZoneSameLocal(ZoneOffset.UTC),
                count,
                offset);
    }
}
