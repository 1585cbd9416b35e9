package dev.varve.internal.spark.selection;

import dev.varve.VarveException;
import dev.varve.internal.config.Options;
import dev.varve.internal.config.TimeInput;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.scan.TimeFilters;
import dev.varve.internal.spark.session.WindowFilters;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Type;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Turns the time, window and lookback options of a read into a filter. Spark does not know about this filter, so the
 * reader must apply it exactly.
 */
public final class OptionFilters {
    private OptionFilters() {}

    public static Filter of(TableState table, Options options, ZoneId zone) {
        TableStructure structure = table.structure();
        List<Filter> filters = new ArrayList<>();
        Long from = micros(
                table, options.time("eventTimeFrom"), structure.timeColumns().event(), zone);
        Long to = micros(
                table, options.time("eventTimeTo"), structure.timeColumns().event(), zone);
        if (from != null || to != null) {
            filters.add(TimeFilters.eventTime(structure, from, to));
        }
        from = micros(
                table, options.time("insertTimeFrom"), structure.timeColumns().insert(), zone);
        to = micros(table, options.time("insertTimeTo"), structure.timeColumns().insert(), zone);
        if (from != null || to != null) {
            filters.add(TimeFilters.insertTime(structure, from, to));
        }
        filters.add(window(table, options, zone));
        return Filter.and(filters);
    }

    private static Filter window(TableState table, Options options, ZoneId zone) {
        OptionalLong lookback = options.number("lookback");
        Optional<String> window = options.text("window");
        if (lookback.isPresent()
                ? window.isPresent()
                : options.text("lookbackOffset")
                        .or(() -> options.text("lookbackFrom"))
                        .isPresent()) {
            throw VarveException.of(
                    "VARVE_CONFLICTING_OPTIONS",
                    "The window and lookback options for " + table.name() + " do not fit together.",
                    "Give either window or lookback; lookbackOffset and lookbackFrom go with lookback.");
        }
        if (lookback.isPresent()) {
            return WindowFilters.lookback(
                            table,
                            lookback.getAsLong(),
                            options.number("lookbackOffset").orElse(1),
                            options.time("lookbackFrom"),
                            zone)
                    .map(found -> WindowFilters.filter(table, found))
                    .orElse(Filter.none());
        }
        return window.map(text -> WindowFilters.filter(
                        table, WindowFilters.space(table).space().window(text)))
                .orElse(Filter.all());
    }

    private static @Nullable Long micros(
            TableState table, Optional<TimeInput> time, @Nullable Integer column, ZoneId zone) {
        boolean instant = column == null || table.schema().field(column).type().kind() == Type.Kind.TIMESTAMP;
        return time.map(given -> instant ? given.instantMicros(zone) : given.localMicros(zone))
                .orElse(null);
    }
}
