package dev.varve.internal.scan;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Divides the values of a column into ascending ranges. Each cut starts a range, and NULL lies in the first. */
final class KeyRanges {
    /** Cuts add at most this many splits, plus one for each fragment, even if that leaves fewer tasks than cores. */
    private static final long MAX_EXTRA_SPLITS = 1 << 20;

    private final ScanInput input;
    private final FieldBounds column;
    private final List<Value> cuts;

    private KeyRanges(ScanInput input, FieldBounds column, List<Value> cuts) {
        this.input = input;
        this.column = column;
        this.cuts = cuts;
    }

    /**
     * The splits of each range that has any, in ascending order of the ranges. Every range opens each fragment that
     * overlaps it, so where many overlap there are fewer and larger ranges, down to one for each core.
     */
    static List<List<Split>> divide(ScanInput input, int fieldId) {
        List<Split> splits = input.splits();
        FieldBounds column = input.field(fieldId);
        List<ValueBounds> bounds =
                splits.stream().map(split -> column.of(input.fragmentOf(split))).toList();
        KeyHistogram histogram = new KeyHistogram(input, bounds, column);
        TaskSizing sizing = input.sizing();
        long affordable = sizing.weight(splits) / Math.max(1, sizing.openCostBytes());
        int parts = (int) Math.min(affordable, sizing.tasks(histogram.weight()));
        while (true) {
            KeyRanges ranges = new KeyRanges(input, column, histogram.cuts(parts));
            long extra = bounds.stream()
                    .mapToLong(one -> ranges.last(one) - ranges.first(one))
                    .sum();
            if (extra > affordable && parts > sizing.parallelism()) {
                parts = Math.max(sizing.parallelism(), parts / 2);
            } else if (extra > MAX_EXTRA_SPLITS + splits.size()) {
                parts /= 2;
            } else {
                return ranges.assign(bounds);
            }
        }
    }

    private List<List<Split>> assign(List<ValueBounds> bounds) {
        List<Split> splits = input.splits();
        List<List<Split>> ranges = Stream.<List<Split>>generate(ArrayList::new)
                .limit(cuts.size() + 1L)
                .toList();
        for (int at = 0; at < splits.size(); at++) {
            Split split = splits.get(at);
            ValueBounds own = bounds.get(at);
            int first = first(own);
            int last = last(own);
            boolean nullApart = own.hasNull() && first > 0;
            if (nullApart) {
                ranges.get(0).add(within(0, split, own));
            }
            for (int range = first; range <= last; range++) {
                ranges.get(range).add(first == last && !nullApart ? split : within(range, split, own));
            }
        }
        return ranges.stream().filter(range -> !range.isEmpty()).toList();
    }

    private Split within(int range, Split split, ValueBounds bounds) {
        Filter inRange = BoundsEvaluator.residual(test(range), id -> bounds);
        if (inRange.isAll()) {
            return split;
        }
        Split narrowed = split.requiring(inRange);
        return column.isWithoutNan(input.fragmentOf(split)) ? narrowed.withoutNanIn(column.field().id()) : narrowed;
    }

    /** The range of the least value other than NULL. */
    private int first(ValueBounds bounds) {
        return !bounds.hasValue() || bounds.lower() == null
                ? 0
                : BoundsEvaluator.countBelow(cuts, bounds.lower(), true);
    }

    private int last(ValueBounds bounds) {
        if (!bounds.hasValue()) {
            return 0;
        }
        return bounds.upper() == null ? cuts.size() : BoundsEvaluator.countBelow(cuts, bounds.upper(), true);
    }

    private Filter test(int range) {
        int id = column.field().id();
        Filter below = range == cuts.size() ? Filter.all() : new Filter.Compare(id, Op.LT, cuts.get(range));
        return range == 0
                ? Filter.or(new Filter.IsNull(id, false), below)
                : Filter.and(new Filter.Compare(id, Op.GE, cuts.get(range - 1)), below);
    }
}
