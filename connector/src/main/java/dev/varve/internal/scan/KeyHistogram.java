package dev.varve.internal.scan;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.DoubleFunction;

/**
 * Estimates how a scan's bytes are spread over the values of one column. It assumes that each fragment's values are
 * spread evenly between its bounds.
 */
final class KeyHistogram {
    private static final int MAX_SAMPLES_PER_TASK = 256;
    private static final int SAMPLE_BUDGET = 1 << 18;
    private static final double GOLDEN_RATIO = 0.6180339887498949;
    private static final Comparator<Cut> BY_WEIGHT_BELOW = Comparator.comparingDouble(Cut::weightBelow);

    /**
     * An estimated number of bytes at a key.
     *
     * @param fragmentStart whether a fragment starts at this key. A cut here does not divide that fragment.
     */
    private record Sample(Value key, double weight, boolean fragmentStart) {}

    /** A key at which the scan could be divided, and the total weight of the smaller keys. */
    private record Cut(Value key, double weightBelow) {}

    // Both lists are in ascending order of key, and no two cuts in a list have the same weight.
    private final List<Cut> allCuts = new ArrayList<>();
    private final List<Cut> cutsAtFragmentStarts = new ArrayList<>();
    private final double total;

    /** {@code bounds} has the bounds of the column for each split of {@code input}, in the same order. */
    KeyHistogram(ScanInput input, List<ValueBounds> bounds, FieldBounds column) {
        double weightBelow = 0;
        Value previous = Value.ofNull();
        Cut cut = null;
        for (Sample sample : samples(input, bounds, column)) {
            if (sample.key.compareTo(previous) > 0) {
                previous = sample.key;
                cut = new Cut(sample.key, weightBelow);
                append(allCuts, cut);
            }
            if (sample.fragmentStart && cut != null) {
                append(cutsAtFragmentStarts, cut);
            }
            weightBelow += sample.weight;
        }
        total = weightBelow;
    }

    /** The total weight in bytes. It leaves out keys that could not be estimated or that the scan's filters reject. */
    long weight() {
        return Math.round(total);
    }

    /**
     * Chooses keys that divide the weight into at most {@code parts} parts of about equal size. The keys are distinct,
     * ascending and not NULL.
     */
    List<Value> cuts(int parts) {
        TreeSet<Value> keys = new TreeSet<>();
        double share = total / parts;
        for (int part = 1; part < parts; part++) {
            double ideal = part * share;
            nearest(cutsAtFragmentStarts, ideal)
                    .filter(cut -> Math.abs(cut.weightBelow - ideal) <= share * TaskPacker.MAX_IMBALANCE)
                    .or(() -> nearest(allCuts, ideal))
                    .filter(cut -> cut.weightBelow > 0)
                    .ifPresent(cut -> keys.add(cut.key));
        }
        return List.copyOf(keys);
    }

    /** Adds a cut. It replaces the previous cut if the two have the same weight below them. */
    private static void append(List<Cut> cuts, Cut cut) {
        int last = cuts.size() - 1;
        if (last >= 0 && cuts.get(last).weightBelow == cut.weightBelow) {
            cuts.set(last, cut);
        } else {
            cuts.add(cut);
        }
    }

    private static Optional<Cut> nearest(List<Cut> cuts, double ideal) {
        if (cuts.isEmpty()) {
            return Optional.empty();
        }
        int found = Collections.binarySearch(cuts, new Cut(Value.ofNull(), ideal), BY_WEIGHT_BELOW);
        int next = found < 0 ? -found - 1 : found;
        Cut before = cuts.get(Math.max(0, next - 1));
        Cut after = cuts.get(Math.min(cuts.size() - 1, next));
        return Optional.of(ideal - before.weightBelow <= after.weightBelow - ideal ? before : after);
    }

    /**
     * Samples all splits, and sorts the samples by key. Keys that a filter rejects are left out, so that a query for a
     * narrow range of a large fragment is still divided evenly.
     */
    private static List<Sample> samples(ScanInput input, List<ValueBounds> bounds, FieldBounds column) {
        List<Split> splits = input.splits();
        long weight = input.sizing().weight(splits);
        int tasks = Math.max(1, input.sizing().tasks(weight));
        double step =
                weight / (double) Math.max(2L * tasks, Math.min(SAMPLE_BUDGET, (long) MAX_SAMPLES_PER_TASK * tasks));
        List<Sample> samples = new ArrayList<>();
        for (int at = 0; at < splits.size(); at++) {
            // Sample each fragment at a different offset. Fragments with similar bounds then cover the range between
            // them, even if each gets only one sample.
            Split split = splits.get(at);
            double offset = (0.5 + at * GOLDEN_RATIO) % 1;
            sample(
                    input.sizing().weight(split),
                    bounds.get(at),
                    column.stats(input.fragmentOf(split)),
                    step,
                    offset,
                    samples);
        }
        Filter wanted = Filter.and(input.required(), input.advisory())
                .map(leaf -> leaf.fieldId() == column.field().id() ? leaf : Filter.all());
        if (!wanted.isAll()) {
            samples.removeIf(sample -> BoundsEvaluator.residual(wanted, id -> ValueBounds.exactly(sample.key))
                    .isNone());
        }
        samples.sort(Comparator.comparing(Sample::key));
        return samples;
    }

    private static void sample(
            long splitWeight,
            ValueBounds bounds,
            Optional<ColumnStats> stats,
            double step,
            double offset,
            List<Sample> samples) {
        double weight = splitWeight;
        if (bounds.hasNull()) {
            double part = stats.map(known -> known.nulls() / Math.max(1.0, (double) known.nulls() + known.values()))
                    .orElse(0.0);
            double nulls = bounds.hasValue() ? weight * part : weight;
            samples.add(new Sample(Value.ofNull(), nulls, false));
            weight -= nulls;
        }
        Value low = bounds.lower();
        Value high = ValueBounds.NAN.equals(bounds.upper())
                ? stats.map(ColumnStats::upper).orElse(ValueBounds.NAN)
                : bounds.upper();
        if (!bounds.hasValue() || low == null) {
            return;
        }
        samples.add(new Sample(low, 0, true));
        DoubleFunction<Value> keyAt = ValueInterpolation.between(low, high == null ? low : high);
        int count = (int) Math.ceil(weight / step);
        for (int at = 0; at < count; at++) {
            samples.add(new Sample(keyAt.apply((at + offset) / count), weight / count, false));
        }
    }
}
