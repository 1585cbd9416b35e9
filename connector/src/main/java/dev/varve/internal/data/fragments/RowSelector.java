package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Uses a split's filters and deletions to choose the positions whose rows must be decoded. */
final class RowSelector {
    private static final int SAMPLE_ROWS = 2048;
    /**
     * An advisory filter is applied only if at most this fraction of a sample passes it. If more rows pass, skipping
     * the others costs more than decoding them.
     */
    private static final double MAX_PASSING_FRACTION = 0.2;

    private final OpenFragment fragment;
    private final Split split;

    /** The stages of the advisory filter, followed by those of the required one. */
    private final List<Filter> stages;

    private final int advisoryStages;
    private final IdentityHashMap<Filter, RowFilter> filters = new IdentityHashMap<>();

    RowSelector(OpenFragment fragment, Split split, List<Field> output) {
        this.fragment = fragment;
        this.split = split;
        // An advisory filter saves nothing if it tests every stored column of the output, because it decodes them all
        // itself.
        List<Filter> advisory = stagesOf(split.advisory()).stream()
                .filter(stage -> output.stream()
                        .anyMatch(field -> !stage.fieldIds().contains(field.id())
                                && MetadataField.withId(field.id()).isEmpty()))
                .toList();
        advisoryStages = advisory.size();
        stages = Stream.concat(advisory.stream(), stagesOf(split.required()).stream())
                .toList();
    }

    /** The positions that are not deleted and that the files' indexes cannot rule out. */
    RoaringBitmap candidates() {
        RoaringBitmap candidates = candidates(Filter.and(split.required(), split.advisory()));
        return candidates.isEmpty() ? candidates : RoaringBitmap.andNot(candidates, fragment.deleted());
    }

    /** Announces the footers and bitmaps that the filters need. */
    void expectFooters() {
        if (!fragment.isRemote()) {
            return;
        }
        fragment.ahead().deletions();
        fragment.ahead().footers(testedColumns());
        stages.forEach(stage -> filterOf(stage).rows().expectFooters());
    }

    /** Announces what {@link #candidates} reads besides footers, and the page indexes of the filters' columns. */
    void expectIndexes() {
        if (fragment.isRemote()) {
            fragment.ahead()
                    .indexes(
                            testedColumns(),
                            Filter.and(split.required(), split.advisory()),
                            split.start(),
                            split.end());
        }
    }

    /** The number of stages. Positions go through them in order. */
    int stages() {
        return stages.size();
    }

    List<Field> storedColumns(int stage) {
        return filterOf(stages.get(stage)).rows().storedColumns();
    }

    /**
     * Removes the positions of one segment that fail a stage. A stage of the advisory filter removes them only if a
     * sample shows that it rejects most rows.
     */
    RoaringBitmap narrow(int stage, RoaringBitmap positions) {
        if (positions.isEmpty()) {
            return positions;
        }
        RowFilter filter = filterOf(stages.get(stage));
        if (stage >= advisoryStages) {
            return filter.passing(positions);
        }
        RoaringBitmap sample = positions.limit(SAMPLE_ROWS);
        RoaringBitmap passing = filter.passing(sample);
        if (passing.getCardinality() > MAX_PASSING_FRACTION * sample.getCardinality()) {
            return positions;
        }
        passing.or(filter.passing(RoaringBitmap.andNot(positions, sample)));
        return passing;
    }

    /** Frees the decoders of the stages that have run. */
    void releaseDecoders() {
        filters.clear();
    }

    long heldBytes() {
        return filters.values().stream().mapToLong(RowFilter::heldBytes).sum();
    }

    private RowFilter filterOf(Filter stage) {
        ReadBudget whole = fragment.context().budget();
        return filters.computeIfAbsent(
                stage,
                unused -> new RowFilter(fragment, stage, whole.withBatchBytes(whole.batchBytes() / stages.size())));
    }

    private List<Field> testedColumns() {
        return StructPruning.holding(
                fragment.context(),
                Filter.and(split.required(), split.advisory()).fieldIds());
    }

    /**
     * Splits a filter into stages, by grouping the conjuncts that test the same fields. Stages that test only integers
     * come first, because they are the cheapest.
     */
    private List<Filter> stagesOf(Filter filter) {
        return filter.conjuncts().stream()
                .collect(Collectors.groupingBy(Filter::fieldIds, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(Filter::and)
                .sorted(Comparator.comparing(stage -> !stage.fieldIds().stream().allMatch(this::isInteger)))
                .toList();
    }

    private boolean isInteger(int fieldId) {
        List<Field> path = fragment.context().path(fieldId);
        return SparkValues.isInteger(path.get(path.size() - 1).type());
    }

    private RoaringBitmap candidates(Filter filter) {
        if (filter instanceof Filter.Or or) {
            RoaringBitmap any = new RoaringBitmap();
            or.parts().forEach(part -> any.or(candidates(part)));
            return any;
        }
        RoaringBitmap all = RoaringBitmap.bitmapOfRange(split.start(), split.end());
        if (filter instanceof Filter.Leaf leaf) {
            return MetadataField.withId(leaf.fieldId()).isPresent()
                    ? all
                    : RoaringBitmap.and(all, candidatesFromIndexes(leaf));
        }
        for (Filter part : filter.conjuncts()) {
            if (!all.isEmpty()) {
                all.and(candidates(part));
            }
        }
        return all;
    }

    /**
     * The positions that may pass a test, according to the base file's indexes. Those indexes do not describe cells
     * that an overlay has replaced, so every overlaid position is included.
     */
    private RoaringBitmap candidatesFromIndexes(Filter.Leaf leaf) {
        List<Field> path = fragment.context().path(leaf.fieldId());
        FragmentFiles files = split.fragment().files();
        RoaringBitmap rows = files.base(path.get(0).id())
                .map(file -> fragment.data(file)
                        .candidates(
                                path, leaf, split.withoutNan().contains(leaf.fieldId()), split.start(), split.end()))
                .orElseGet(() -> BoundsEvaluator.accepts(leaf, Value.ofNull())
                        ? RoaringBitmap.bitmapOfRange(split.start(), split.end())
                        : new RoaringBitmap());
        files.overlaysOf(path.get(0).id()).forEach(overlay -> rows.or(fragment.coverage(overlay)));
        return rows;
    }
}
