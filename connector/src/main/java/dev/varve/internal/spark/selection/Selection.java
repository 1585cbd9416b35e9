package dev.varve.internal.spark.selection;

import dev.varve.internal.config.Options;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.table.TableState;
import java.time.ZoneId;

/**
 * The rows that a statement is about. Scans, writes, metadata deletes and row-level statements all start from one.
 *
 * @param table at the version and on the branch that was asked for
 * @param options those stored with the table's name and those of the statement, together
 */
public record Selection(TableState table, Options options, ZoneId zone) {
    /** The rows that the time, window and lookback options select. */
    public Filter rows() {
        return OptionFilters.of(table, options, zone);
    }
}
