package dev.varve.internal.types;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A place within a variant, such as {@code $.user.tags[0]}. Without steps, it is the whole variant. */
public record VariantPath(List<Step> steps) implements Serializable {
    public static final VariantPath ROOT = new VariantPath(List.of());

    public sealed interface Step extends Serializable {}

    /** A step into an object. The name must be {@linkplain #isPlain plain}. */
    public record Key(String name) implements Step {}

    /** A step into an array. */
    public record Index(int position) implements Step {}

    public VariantPath {
        steps = List.copyOf(steps);
    }

    /**
     * Whether a key compares with every other key in the same way in UTF-8 as in UTF-16. The specification sorts the keys
     * of an object in the first order, and some versions of Spark sort them in the second.
     */
    public static boolean isPlain(String key) {
        return key.chars().allMatch(each -> each < Character.MIN_SURROGATE);
    }

    public VariantPath then(List<Step> more) {
        return new VariantPath(Stream.concat(steps.stream(), more.stream()).toList());
    }

    @Override
    public String toString() {
        return steps.stream()
                .map(step -> step instanceof Key key ? "." + key.name() : "[" + ((Index) step).position() + "]")
                .collect(Collectors.joining("", "$", ""));
    }
}
