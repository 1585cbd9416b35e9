package dev.varve.it;

import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Map;

/** A row of the table that statements race on. No statement changes {@code id}, and no two rows share one. */
record RaceRow(long id, long k, long day, long a, long b, long version) {
    enum Column {
        ID("id", 1),
        K("k", 2),
        DAY("ts", 3),
        A("a", 4),
        B("b", 5),
        VERSION("_updated_at_version", MetadataField.UPDATED_AT_VERSION.id());

        static final List<Column> DECLARED = List.of(ID, K, DAY, A, B);

        final String sql;
        final int fieldId;

        Column(String sql, int fieldId) {
            this.sql = sql;
            this.fieldId = fieldId;
        }

        String literal(long value) {
            return this == DAY ? "timestamp_seconds(" + value * 86_400 + ")" : value + "L";
        }

        Value stored(long value) {
            return Value.of(this == DAY ? value * TimeRange.MICROS_PER_DAY : value);
        }
    }

    long get(Column column) {
        return cells()[column.ordinal()];
    }

    RaceRow with(Map<Column, Long> values) {
        long[] cells = cells();
        values.forEach((column, value) -> cells[column.ordinal()] = value);
        return new RaceRow(cells[0], cells[1], cells[2], cells[3], cells[4], cells[5]);
    }

    RaceRow changedAt(long commit) {
        return new RaceRow(id, k, day, a, b, commit);
    }

    private long[] cells() {
        return new long[] {id, k, day, a, b, version};
    }
}
