package dev.varve.internal.expressions;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A summary of bounded size from which to build a filter that all of some values pass. It lists the values while they
 * are few. After that it keeps a few ranges of integers, or one range of any other type.
 */
public final class ValueCover implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int MAX_RANGES = 16;

    /** A text or binary value counts as one more value for each this many bytes. */
    private static final int BYTES_PER_VALUE = 64;

    private long room;

    /** Null once the values are too many. */
    private @Nullable Set<Value> listed = new HashSet<>();

    /** The least and greatest integer in each block of 2 to the power {@link #blockBits} consecutive ones. */
    private Map<Long, long[]> blocks = new HashMap<>();

    private int blockBits;
    private @Nullable Value least;
    private @Nullable Value greatest;
    private boolean hasNull;

    public ValueCover(int maxListed) {
        room = maxListed;
    }

    public void add(Value value) {
        if (value.isNull()) {
            hasNull = true;
            return;
        }
        widenTo(value);
        if (value instanceof Value.Int number) {
            addRange(number.value(), number.value());
        }
        if (listed != null && listed.add(value)) {
            room -= 1 + (value instanceof Value.Bytes bytes ? bytes.value().length / BYTES_PER_VALUE : 0);
            listed = room < 0 ? null : listed;
        }
    }

    public ValueCover addAll(ValueCover other) {
        hasNull |= other.hasNull;
        if (other.listed != null) {
            other.listed.forEach(this::add);
            return this;
        }
        listed = null;
        Stream.of(other.least, other.greatest).filter(Objects::nonNull).forEach(this::widenTo);
        // A coarser block of the other cover may reach over several blocks of this one.
        while (blockBits < other.blockBits) {
            coarsen();
        }
        other.blocks.values().forEach(range -> addRange(range[0], range[1]));
        return this;
    }

    public ValueBounds bounds() {
        return new ValueBounds(least, greatest, hasNull, least != null);
    }

    /** The values other than NULL, if they are few enough to list. */
    public Optional<Set<Value>> listed() {
        return Optional.ofNullable(listed);
    }

    /** Ranges, with both ends inclusive, that hold every value other than NULL. Those of neighbouring blocks are joined. */
    public List<ValueBounds> ranges() {
        if (blocks.isEmpty()) {
            return least == null ? List.of() : List.of(new ValueBounds(least, greatest, false, true));
        }
        List<ValueBounds> ranges = new ArrayList<>();
        long start = 0;
        for (Map.Entry<Long, long[]> block : new TreeMap<>(blocks).entrySet()) {
            start = blocks.containsKey(block.getKey() - 1) && block.getKey() != Long.MIN_VALUE
                    ? start
                    : block.getValue()[0];
            if (!blocks.containsKey(block.getKey() + 1) || block.getKey() == Long.MAX_VALUE) {
                ranges.add(ValueBounds.between(start, block.getValue()[1]));
            }
        }
        return ranges;
    }

    /** A filter on a field that every added value passes, NULL included. */
    public Filter filter(int fieldId) {
        Filter values = listed == null
                ? Filter.or(
                        ranges().stream().map(range -> range.filter(fieldId)).toList())
                : listed.isEmpty() ? Filter.none() : new Filter.In(fieldId, List.copyOf(listed), false);
        return hasNull ? Filter.or(new Filter.IsNull(fieldId, false), values) : values;
    }

    private void widenTo(Value value) {
        least = least == null || value.compareTo(least) < 0 ? value : least;
        greatest = greatest == null || value.compareTo(greatest) > 0 ? value : greatest;
    }

    private void addRange(long low, long high) {
        put(low, high);
        while (blocks.size() > MAX_RANGES) {
            coarsen();
        }
    }

    private void coarsen() {
        Collection<long[]> finer = blocks.values();
        blocks = new HashMap<>();
        blockBits++;
        finer.forEach(range -> put(range[0], range[1]));
    }

    private void put(long low, long high) {
        long[] range = blocks.computeIfAbsent(low >> blockBits, unused -> new long[] {low, high});
        range[0] = Math.min(range[0], low);
        range[1] = Math.max(range[1], high);
    }
}
