package dev.varve.internal.metadata;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The field ids of a table's event-time, event-end-time and insert-time columns. Each is a top-level date or timestamp
 * column.
 */
public record TimeColumns(
        @Nullable Integer event,
        @Nullable Integer eventEnd,
        @Nullable Integer insert) implements Serializable {

    public List<Integer> fieldIds() {
        return Stream.of(event, eventEnd, insert).filter(Objects::nonNull).toList();
    }
}
