package dev.varve.internal.spark.interop;

import dev.varve.VarveException;
import dev.varve.internal.commit.define.TableSpace;
import dev.varve.internal.commit.define.TypedTime;
import dev.varve.internal.format.LiveFragment;
import dev.varve.internal.format.ManifestBounds;
import dev.varve.internal.format.Placement;
import dev.varve.internal.format.Scope;
import dev.varve.internal.format.TimeRange;
import dev.varve.internal.plan.Filter;
import dev.varve.internal.plan.Pruner;
import dev.varve.internal.plan.TimeFilters;
import dev.varve.partitioning.TimeSpace;
import dev.varve.partitioning.TimeType;
import dev.varve.partitioning.TimeWindow;
import dev.varve.partitioning.Window;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Optional;

/** Windows of a table's partitions, as filters on its rows. */
public final class Windows {
    private static final TimeRange ANY_TIME = new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE);

    private Windows() {}

    public static TableSpace space(TableState table) {
        return TableSpace.of(table.version().definition())
                .orElseThrow(() -> VarveException.of(
                        "VARVE_NO_PARTITION_SPACE",
                        "Cannot take a window of " + table.name()
                                + ": it has neither a time partition nor a declared list of partition values.",
                        "Partition it by years, months, days or hours, or set 'partition-values.<column>'."));
    }

    public static Filter filter(TableState table, Window window) {
        TableSpace space = space(table);
        int column = space.field().sourceId();
        if (window instanceof TimeWindow times) {
            // A read may name months of a table of days, so the window's own bounds decide.
            return TimeFilters.between(
                    table.schema().field(column),
                    new TimeRange(times.bounds().fromMicros(), times.bounds().toMicros() - 1));
        }
        return new Filter.In(column, window.keys().stream().map(space::value).toList(), false);
    }

    /** The window as a scope that also takes in the entries of its empty partitions, which have no times to test. */
    public static Scope scope(TableState table, Window window) {
        Pruner rows = table.pruner(filter(table, window));
        return new Scope() {
            @Override
            public boolean mayMatch(ManifestBounds manifest) {
                return rows.mayMatch(new ManifestBounds(manifest.specId(), manifest.partitions(), ANY_TIME, ANY_TIME));
            }

            @Override
            public boolean mayMatch(Placement placement) {
                return rows.mayMatch(new Placement(placement.specId(), placement.partition(), ANY_TIME, ANY_TIME));
            }

            @Override
            public boolean mayMatch(LiveFragment fragment) {
                return rows.mayMatch(fragment);
            }
        };
    }

    /** The finished partitions before {@code now}, or before the time that {@code from} gives. */
    public static Optional<TimeWindow> lookback(
            TableState table, long count, long offset, Optional<TypedTime> from, ZoneId zone) {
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
