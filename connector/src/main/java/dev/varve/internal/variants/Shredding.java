package dev.varve.internal.variants;

import dev.varve.internal.types.Type;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How one file stores a variant, or one field within it. What fits neither {@code scalar} nor {@code fields} stays in the
 * variant encoding.
 *
 * @param scalar the type of the values that get a typed column, if any do
 * @param fields for objects, the keys that get columns of their own. It is empty if there is a {@code scalar}.
 */
public record Shredding(@Nullable Type scalar, SortedMap<String, Shredding> fields) {
    /** Everything stays in the variant encoding. */
    public static final Shredding NONE = ofObject(Map.of());

    public static Shredding ofScalar(Type type) {
        return new Shredding(type, Collections.emptySortedMap());
    }

    /** The keys must be {@linkplain dev.varve.internal.types.VariantPath#isPlain plain}. */
    public static Shredding ofObject(Map<String, Shredding> fields) {
        return new Shredding(null, Collections.unmodifiableSortedMap(new TreeMap<>(fields)));
    }

    public boolean isNone() {
        return scalar == null && fields.isEmpty();
    }
}
