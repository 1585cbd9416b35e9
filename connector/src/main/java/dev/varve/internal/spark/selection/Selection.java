package dev.varve.internal.spark.selection;

import dev.varve.internal.config.Options;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.table.TableState;
import java.time.ZoneId;

/**
 * The table and rows that a statement works on. Every scan, write, metadata delete and row-level statement starts from
 * a selection.
 *
 * @param table the table at the requested version and on the requested branch
 * @param options the options of the table's name, combined with those of the statement
 */
public record Selection(TableState table, Options options, ZoneId zone) {
    /** The rows that the time, window and lookback options select. */
    public Filter rows() {
        return OptionFilters.of(table, options, zone);
    }
}
