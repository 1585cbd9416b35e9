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

/** An estimate of how a scan's bytes are spread over one column, taking each fragment to fill its bounds evenly. */
final class KeyHistogram {
    private static final int MAX_SAMPLES_PER_TASK = 256;
    private static final int SAMPLE_BUDGET = 1 << 18;
    private static final double GOLDEN_RATIO = 0.6180339887498949;
    private static final Comparator<Cut> BY_WEIGHT_BELOW = Comparator.comparingDouble(Cut::below);

    /** Some bytes at a key. An edge is where a fragment starts, so that a cut there leaves the fragment whole. */
    private record Sample(Value key, double weight, boolean edge) {}

    /** A key to cut at, with the weight of all that is less. */
    private record Cut(Value key, double below) {}

    // Both ascend, by key and strictly by weight.
    private final List<Cut> anywhere = new ArrayList<>();
    private final List<Cut> atEdges = new ArrayList<>();
    private final double total;

    /** {@code bounds} are those of the column in each split. */
    KeyHistogram(ScanInput input, List<ValueBounds> bounds, FieldBounds column) {
        double below = 0;
        Value previous = Value.ofNull();
        Cut cut = null;
        for (Sample sample : samples(input, bounds, column)) {
            if (sample.key.compareTo(previous) > 0) {
                previous = sample.key;
                cut = new Cut(sample.key, below);
                append(anywhere, cut);
            }
            if (sample.edge && cut != null) {
                append(atEdges, cut);
            }
            below += sample.weight;
        }
        total = below;
    }

    /** The bytes whose keys could be estimated and may pass the scan's filters. */
    long weight() {
        return Math.round(total);
    }

    /** Distinct, ascending keys, none NULL, that divide the weight into at most {@code parts} of about equal size. */
    List<Value> cuts(int parts) {
        TreeSet<Value> keys = new TreeSet<>();
        double share = total / parts;
        for (int part = 1; part < parts; part++) {
            double ideal = part * share;
            nearest(atEdges, ideal)
                    .filter(edge -> Math.abs(edge.below - ideal) <= share * TaskPacker.SLACK)
                    .or(() -> nearest(anywhere, ideal))
                    .filter(cut -> cut.below > 0)
                    .ifPresent(cut -> keys.add(cut.key));
        }
        return List.copyOf(keys);
    }

    /** Of two cuts with the same weight below them, the later is kept. */
    private static void append(List<Cut> cuts, Cut cut) {
        int last = cuts.size() - 1;
        if (last >= 0 && cuts.get(last).below == cut.below) {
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
        return Optional.of(ideal - before.below <= after.below - ideal ? before : after);
    }

    /** Ascending, and without the keys that a filter rules out: a narrow read of a wide fragment is divided too. */
    private static List<Sample> samples(
            ScanInput input, List<ValueBounds> bounds, FieldBounds column) {
        List<Split> splits = input.splits();
        long weight = input.sizing().weight(splits);
        int tasks = Math.max(1, input.sizing().tasks(weight));
        double step =
                weight / (double) Math.max(2L * tasks, Math.min(SAMPLE_BUDGET, (long) MAX_SAMPLES_PER_TASK * tasks));
        List<Sample> samples = new ArrayList<>();
        for (int at = 0; at < splits.size(); at++) {
            // Fragments with similar bounds are sampled at different offsets, so that even one sample each covers the range.
            Split split = splits.get(at);
            double offset = (0.5 + at * GOLDEN_RATIO) % 1;
            sample(input.sizing().weight(split), bounds.get(at), column.stats(input.fragmentOf(split)), step, offset, samples);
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
            long splitWeight, ValueBounds bounds, Optional<ColumnStats> stats, double step, double offset, List<Sample> samples) {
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
