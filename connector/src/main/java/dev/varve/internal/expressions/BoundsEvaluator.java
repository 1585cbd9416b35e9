package dev.varve.internal.expressions;

import dev.varve.internal.expressions.Filter.Match.Where;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntFunction;

/**
 * Evaluates filters against the bounds of a field. The bounds may describe a manifest, a fragment, a row group or a
 * page.
 */
public final class BoundsEvaluator {
    private BoundsEvaluator() {}

    /** Whether none, some or all of the rows that {@code bounds} describe pass the leaf. */
    public static RowsMatching verdict(Filter.Leaf leaf, ValueBounds bounds) {
        if (leaf instanceof Filter.Search || leaf instanceof Filter.OnPath) {
            return RowsMatching.SOME;
        } else if (!bounds.hasValue()) {
            return RowsMatching.of(bounds.hasNull() && acceptsNull(leaf));
        }
        RowsMatching values = evaluateNonNull(leaf, bounds);
        return !bounds.hasNull() || values == RowsMatching.of(acceptsNull(leaf)) ? values : RowsMatching.SOME;
    }

    /**
     * Removes from a filter the leaves that the bounds decide. On the rows that the bounds describe, the result gives
     * the same answers as {@code filter}.
     */
    public static Filter residual(Filter filter, IntFunction<ValueBounds> boundsOfField) {
        return simplify(filter, leaf -> verdict(leaf, boundsOfField.apply(leaf.fieldId())));
    }

    /** Whether one cell, which may be NULL, passes the leaf. */
    public static boolean accepts(Filter.Leaf leaf, Value cell) {
        if (cell.isNull()) {
            return acceptsNull(leaf);
        } else if (leaf instanceof Filter.Compare compare) {
            return compare.op().accepts(cell.compareTo(compare.value()));
        } else if (leaf instanceof Filter.In in) {
            return (Collections.binarySearch(in.values(), cell) >= 0) != in.negated();
        } else if (leaf instanceof Filter.Match match) {
            return textMatches(match, cell) != match.negated();
        }
        return !(leaf instanceof Filter.IsNull isNull) || isNull.negated();
    }

    /**
     * Removes the leaves that {@code evaluate} says none or all of the rows pass. This runs for every fragment and
     * page, so it must be fast. Unlike {@link Filter#map}, it never walks a leaf's list of values, and it stops at the
     * first part that decides the whole filter.
     */
    public static Filter simplify(Filter filter, Function<Filter.Leaf, RowsMatching> evaluate) {
        if (filter instanceof Filter.Leaf leaf) {
            return switch (evaluate.apply(leaf)) {
                case NONE -> Filter.none();
                case SOME -> leaf;
                case ALL -> Filter.all();
            };
        } else if (filter instanceof Filter.Opaque) {
            return filter;
        }
        boolean conjunction = filter instanceof Filter.And;
        List<Filter> undecided = new ArrayList<>();
        for (Filter part : filter.operands()) {
            Filter rest = simplify(part, evaluate);
            if (conjunction ? rest.isNone() : rest.isAll()) {
                return rest;
            }
            undecided.addAll(rest.getClass() == filter.getClass() ? rest.operands() : List.of(rest));
        }
        if (undecided.size() == 1) {
            return undecided.get(0);
        }
        return conjunction ? new Filter.And(List.copyOf(undecided)) : new Filter.Or(List.copyOf(undecided));
    }

    private static boolean acceptsNull(Filter.Leaf leaf) {
        return leaf instanceof Filter.IsNull isNull && !isNull.negated();
    }

    /** Like {@link #verdict}, but considers only the cells that are not NULL. */
    private static RowsMatching evaluateNonNull(Filter.Leaf leaf, ValueBounds bounds) {
        Optional<Value> only = bounds.onlyValue();
        if (only.isPresent()) {
            return RowsMatching.of(accepts(leaf, only.get()));
        } else if (leaf instanceof Filter.Compare compare) {
            return evaluateCompare(compare, bounds);
        } else if (leaf instanceof Filter.In in) {
            return evaluateIn(in.values(), bounds).negatedIf(in.negated());
        } else if (leaf instanceof Filter.Match match) {
            return evaluateMatch(match, bounds).negatedIf(match.negated());
        }
        return RowsMatching.of(((Filter.IsNull) leaf).negated());
    }

    private static RowsMatching evaluateCompare(Filter.Compare compare, ValueBounds bounds) {
        boolean wantsLow = compare.op().accepts(-1);
        Value likeliest = wantsLow ? bounds.lower() : bounds.upper();
        Value unlikeliest = wantsLow ? bounds.upper() : bounds.lower();
        if (likeliest != null && !accepts(compare, likeliest)) {
            return RowsMatching.NONE;
        }
        return unlikeliest != null && accepts(compare, unlikeliest) ? RowsMatching.ALL : RowsMatching.SOME;
    }

    private static RowsMatching evaluateIn(List<Value> sorted, ValueBounds bounds) {
        int from = bounds.lower() == null ? 0 : countBelow(sorted, bounds.lower(), false);
        int to = bounds.upper() == null ? sorted.size() : countBelow(sorted, bounds.upper(), true);
        if (from >= to) {
            return RowsMatching.NONE;
        }
        boolean listsEveryInteger = bounds.lower() instanceof Value.Int low
                && bounds.upper() instanceof Value.Int high
                && high.value() - low.value() == to - from - 1;
        return listsEveryInteger ? RowsMatching.ALL : RowsMatching.SOME;
    }

    /**
     * Counts the values in {@code sorted} that are less than {@code value}, or also equal to it if {@code orEqual}. The
     * list must be ascending and have no duplicates.
     */
    public static int countBelow(List<Value> sorted, Value value, boolean orEqual) {
        int at = Collections.binarySearch(sorted, value);
        return at < 0 ? -at - 1 : orEqual ? at + 1 : at;
    }

    /**
     * Bounds can decide only a search for a prefix, because the texts with one prefix are next to each other in byte
     * order.
     */
    private static RowsMatching evaluateMatch(Filter.Match match, ValueBounds bounds) {
        if (match.where() != Where.START) {
            return RowsMatching.SOME;
        }
        Value lower = bounds.lower();
        Value upper = bounds.upper();
        if ((upper != null && upper.compareTo(match.text()) < 0)
                || (lower != null && lower.compareTo(match.text()) > 0 && !textMatches(match, lower))) {
            return RowsMatching.NONE;
        }
        return lower != null && upper != null && textMatches(match, lower) && textMatches(match, upper)
                ? RowsMatching.ALL
                : RowsMatching.SOME;
    }

    private static boolean textMatches(Filter.Match match, Value cell) {
        byte[] text = ((Value.Bytes) cell).value();
        byte[] sought = match.text().value();
        int lastOffset = text.length - sought.length;
        if (lastOffset < 0) {
            return false;
        }
        int last = match.where() == Where.START ? 0 : lastOffset;
        for (int at = match.where() == Where.END ? lastOffset : 0; at <= last; at++) {
            if (Arrays.equals(text, at, at + sought.length, sought, 0, sought.length)) {
                return true;
            }
        }
        return false;
    }
}
