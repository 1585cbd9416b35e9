package dev.varve.internal.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.types.Value;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A split with what planning needs to know of it, which executors do not.
 *
 * @param weight the cost of reading it, in bytes; positive
 * @param keys encloses its keys under the order being planned; absent unless it is known to ascend
 */
record Piece(
        LiveFragment live,
        Split split,
        long weight,
        @Nullable KeySpan keys) {
    /** The least and the greatest key, each with one value for every column of the order. */
    record KeySpan(List<Value> first, List<Value> last) {}

    long id() {
        return split.fragment().id();
    }

    boolean ascends() {
        return keys != null;
    }

    List<Value> firstKey() {
        return Objects.requireNonNull(keys).first();
    }

    List<Value> lastKey() {
        return Objects.requireNonNull(keys).last();
    }

    /** Whether metadata proves that every live row passes both filters. */
    boolean matchesWholly() {
        return split.required().isAll() && split.advisory().isAll();
    }

    Piece withKeys(@Nullable KeySpan span) {
        return new Piece(live, split, weight, span);
    }

    /** The positions {@code [start, end)} of the same fragment. */
    Piece part(int start, int end) {
        Split part = new Split(split.fragment(), start, end, split.required(), split.advisory(), split.withoutNan());
        double share = (double) (end - start) / (split.end() - split.start());
        return new Piece(live, part, (long) Math.ceil(weight * share), keys);
    }

    /** The rows that also pass {@code test}, a filter on {@code field} alone. */
    Piece where(Filter test, FieldBounds field) {
        if (test.isAll()) {
            return this;
        }
        Set<Integer> withoutNan = new HashSet<>(split.withoutNan());
        if (field.isWithoutNan(live)) {
            withoutNan.add(field.field().id());
        }
        Filter required = Filter.and(split.required(), test);
        return new Piece(
                live,
                new Split(
                        split.fragment(),
                        split.start(),
                        split.end(),
                        required,
                        split.advisory(),
                        Set.copyOf(withoutNan)),
                weight,
                keys);
    }

    static long weigh(List<Piece> pieces) {
        long weight = 0;
        for (Piece piece : pieces) {
            weight += piece.weight;
        }
        return weight;
    }

    static List<Split> splits(List<Piece> pieces) {
        Split[] splits = new Split[pieces.size()];
        Arrays.setAll(splits, at -> pieces.get(at).split);
        return List.of(splits);
    }
}
