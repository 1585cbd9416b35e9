package dev.varve.internal.data.keys;

import java.io.Serializable;
import java.util.List;

/** Rows that may share keys with one another, and with no row of another group. The stored rows have distinct keys. */
public record KeyGroup(List<KeyedRows> incoming, List<KeyedRows> stored) implements Serializable {
    /** Whether the keys must be read to learn whether one occurs twice. */
    public boolean mayRepeatKey() {
        return !stored.isEmpty() || !KeyedRows.areDistinct(incoming);
    }
}
