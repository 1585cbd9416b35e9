package dev.varve.internal.scan;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Divides a scan into ascending ranges of one column. Each cut is the first value of a range. NULL belongs to the first
 * range.
 */
final class KeyRanges {
    /**
     * The cuts may add this many splits, plus one for each fragment. The limit holds even if it leaves fewer tasks than
     * cores.
     */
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
     * Returns the splits of each range that is not empty, in ascending order of the ranges. A fragment is opened once
     * for each range that it overlaps. So if many fragments overlap, this chooses fewer and larger ranges, down to one
     * for each core.
     */
    static List<List<Split>> divide(ScanInput input, int fieldId) {
        List<Split> splits = input.splits();
        FieldBounds column = input.field(fieldId);
        List<ValueBounds> bounds =
                splits.stream().map(split -> column.of(input.fragmentOf(split))).toList();
        KeyHistogram histogram = new KeyHistogram(input, bounds, column);
        TaskSizing sizing = input.sizing();
        long affordableOpens = sizing.weight(splits) / Math.max(1, sizing.openCostBytes());
        int parts = (int) Math.min(affordableOpens, sizing.tasks(histogram.weight()));
        while (true) {
            KeyRanges ranges = new KeyRanges(input, column, histogram.cuts(parts));
            long extraSplits = bounds.stream()
                    .mapToLong(each -> ranges.lastRange(each) - ranges.firstRange(each))
                    .sum();
            if (extraSplits > affordableOpens && parts > sizing.parallelism()) {
                parts = Math.max(sizing.parallelism(), parts / 2);
            } else if (extraSplits > MAX_EXTRA_SPLITS + splits.size()) {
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
            ValueBounds splitBounds = bounds.get(at);
            int first = firstRange(splitBounds);
            int last = lastRange(splitBounds);
            boolean nullsInOtherRange = splitBounds.hasNull() && first > 0;
            if (nullsInOtherRange) {
                ranges.get(0).add(restrictTo(0, split, splitBounds));
            }
            for (int range = first; range <= last; range++) {
                ranges.get(range)
                        .add(first == last && !nullsInOtherRange ? split : restrictTo(range, split, splitBounds));
            }
        }
        return ranges.stream().filter(range -> !range.isEmpty()).toList();
    }

    private Split restrictTo(int range, Split split, ValueBounds bounds) {
        Filter inRange = BoundsEvaluator.residual(rangeFilter(range), id -> bounds);
        if (inRange.isAll()) {
            return split;
        }
        Split narrowed = split.requiring(inRange);
        return column.isWithoutNan(input.fragmentOf(split))
                ? narrowed.withoutNanIn(column.field().id())
                : narrowed;
    }

    /** The index of the range that holds the least value other than NULL. */
    private int firstRange(ValueBounds bounds) {
        return !bounds.hasValue() || bounds.lower() == null
                ? 0
                : BoundsEvaluator.countBelow(cuts, bounds.lower(), true);
    }

    private int lastRange(ValueBounds bounds) {
        if (!bounds.hasValue()) {
            return 0;
        }
        return bounds.upper() == null ? cuts.size() : BoundsEvaluator.countBelow(cuts, bounds.upper(), true);
    }

    private Filter rangeFilter(int range) {
        int id = column.field().id();
        Filter below = range == cuts.size() ? Filter.all() : new Filter.Compare(id, Op.LT, cuts.get(range));
        return range == 0
                ? Filter.or(new Filter.IsNull(id, false), below)
                : Filter.and(new Filter.Compare(id, Op.GE, cuts.get(range - 1)), below);
    }
}
