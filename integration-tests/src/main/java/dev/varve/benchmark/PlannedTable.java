package dev.varve.benchmark;

import dev.varve.internal.types.Field;
import java.util.List;
import java.util.Optional;

/** A table that holds a {@link PlannedHistory} in one format. */
interface PlannedTable {
    /** The hour from {@code start} on, of one time column. */
    record Hour(Field column, long start) {
        long end() {
            return start + PlannedHistory.HOUR;
        }
    }

    /** Creates the table if it is absent, and gives the number of appends that it has. */
    int prepare();

    void append(List<PlannedHistory.Entry> entries);

    /** Opens the table, plans a scan of one hour or of everything, and counts the files in the plan. */
    long plan(Optional<Hour> hour);
}
