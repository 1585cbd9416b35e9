package dev.varve.internal.expressions;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.internal.types.VariantPath;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A condition on rows, which refers to fields by id.
 *
 * <p>There is no NOT node: each leaf carries its own negation. Every leaf except {@link IsNull} is false for NULL. So a
 * row passes exactly when the SQL condition is true, and replacing any part by {@link #all()} can only let more rows
 * pass.
 */
public sealed interface Filter extends Serializable {
    record And(List<Filter> parts) implements Filter {}

    record Or(List<Filter> parts) implements Filter {}

    /**
     * A test of one field that is not inside a list or map. The field's type must be ordered, except for {@link
     * IsNull}, {@link Search} and {@link OnPath}.
     */
    sealed interface Leaf extends Filter {
        int fieldId();
    }

    record IsNull(int fieldId, boolean negated) implements Leaf {}

    /** A comparison such as {@code field < value}. The value is not NULL. */
    record Compare(int fieldId, Op op, Value value) implements Leaf {
        public enum Op {
            LT,
            LE,
            GT,
            GE;

            /** Whether a cell passes, given how it compares with the value. */
            public boolean accepts(int comparison) {
                return switch (this) {
                    case LT -> comparison < 0;
                    case LE -> comparison <= 0;
                    case GT -> comparison > 0;
                    case GE -> comparison >= 0;
                };
            }
        }
    }

    /**
     * Tests that a cell equals one of the values, or none of them if negated. The values are sorted, and none is NULL.
     */
    record In(int fieldId, List<Value> values, boolean negated) implements Leaf {
        public In {
            values = List.copyOf(new TreeSet<>(values));
        }
    }

    /** Tests that a text starts with, ends with or contains some bytes. */
    record Match(int fieldId, Where where, Value.Bytes text, boolean negated) implements Leaf {
        public enum Where {
            START,
            END,
            ANYWHERE
        }
    }

    /**
     * Says what the field must hold for the row to pass the rest of the filter. So a reader may test it or not, and
     * statistics never decide it.
     */
    record Search(int fieldId, SearchQuery query) implements Leaf {}

    /**
     * Repeats a condition on a path of a {@code VARIANT} column, for the statistics of the files that shred it. On a row, it
     * passes whatever is not NULL.
     *
     * @param type the type to which the query casts the path
     * @param test the test of that cast's result, which NULL fails
     */
    record OnPath(int fieldId, VariantPath path, Type type, Leaf test) implements Leaf {}

    /**
     * A condition that only Spark can evaluate. Statistics never decide it, and it occurs only as a conjunct of a scan's
     * filter.
     *
     * @param columns the columns of the scan that it reads, which {@link #fieldIds} leaves out
     * @param condition a {@code RowCondition}, which this package cannot name
     */
    record Opaque(List<Field> columns, Serializable condition, String sql) implements Filter {}

    static Filter all() {
        return new And(List.of());
    }

    static Filter none() {
        return new Or(List.of());
    }

    static Filter and(List<Filter> parts) {
        List<Filter> flat = parts.stream()
                .flatMap(part -> part.conjuncts().stream())
                .distinct()
                .toList();
        return flat.contains(none()) ? none() : flat.size() == 1 ? flat.get(0) : new And(flat);
    }

    static Filter and(Filter... parts) {
        return and(List.of(parts));
    }

    static Filter or(List<Filter> parts) {
        List<Filter> flat = parts.stream()
                .flatMap(part -> part instanceof Or or ? or.parts.stream() : Stream.of(part))
                .distinct()
                .toList();
        return flat.contains(all()) ? all() : flat.size() == 1 ? flat.get(0) : new Or(flat);
    }

    static Filter or(Filter... parts) {
        return or(List.of(parts));
    }

    default boolean isAll() {
        return this instanceof And and && and.parts.isEmpty();
    }

    default boolean isNone() {
        return this instanceof Or or && or.parts.isEmpty();
    }

    default List<Filter> conjuncts() {
        return this instanceof And and ? and.parts : List.of(this);
    }

    /** The parts of an {@link And} or an {@link Or}. Any other filter has none. */
    default List<Filter> operands() {
        return this instanceof Or or ? or.parts : this instanceof And and ? and.parts : List.of();
    }

    /** Replaces each leaf, and simplifies the result. */
    default Filter map(Function<Leaf, Filter> replacement) {
        if (this instanceof And and) {
            return and(and.parts.stream().map(part -> part.map(replacement)).toList());
        } else if (this instanceof Or or) {
            return or(or.parts.stream().map(part -> part.map(replacement)).toList());
        }
        return this instanceof Leaf leaf ? replacement.apply(leaf) : this;
    }

    default Stream<Leaf> leaves() {
        if (this instanceof Leaf leaf) {
            return Stream.of(leaf);
        }
        return operands().stream().flatMap(Filter::leaves);
    }

    /** Whether this conjunct only repeats others, in a form that an index or statistics can use.  */
    default boolean isHint() {
        return leaves().anyMatch(leaf -> leaf instanceof Search || leaf instanceof OnPath);
    }

    /** Whether the filter has a {@link Search} leaf. */
    default boolean searches() {
        return leaves().anyMatch(Search.class::isInstance);
    }

    default Set<Integer> fieldIds() {
        if (this instanceof Leaf leaf) {
            return Set.of(leaf.fieldId());
        }
        Set<Integer> ids = new LinkedHashSet<>();
        operands().forEach(part -> ids.addAll(part.fieldIds()));
        return ids;
    }
}
