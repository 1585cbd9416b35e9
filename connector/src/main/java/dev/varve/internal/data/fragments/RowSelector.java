package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** Uses a split's filters and deletions to choose the positions whose rows must be decoded. */
final class RowSelector {
    private static final int FIRST_SAMPLE_ROWS = 2048;
    private static final int SAMPLE_GROWTH = 8;
    /**
     * An advisory filter is applied only if at most this fraction of a sample passes it. If more rows pass, skipping
     * the others costs more than decoding them.
     */
    private static final double MAX_PASSING_FRACTION = 0.2;

    /** Looking for more texts than this in each row takes longer than Spark's own test. */
    private static final int MAX_TEXTS = 8;

    /**
     * A part of a filter that is tested by itself.
     *
     * @param literals a quick test that every row of {@code filter} passes, and that spares most other rows the slow one
     * @param required whether the stage must remove every row that fails it
     */
    private record Stage(Filter filter, Filter literals, boolean required) {}

    private final OpenFragment fragment;
    private final CandidateRows candidates;
    private final List<Stage> stages;
    private final IdentityHashMap<Stage, RowFilter> filters = new IdentityHashMap<>();
    private final RoaringBitmap undecided = new RoaringBitmap();

    RowSelector(OpenFragment fragment, Split split, List<Field> output) {
        this.fragment = fragment;
        candidates = new CandidateRows(fragment, split);
        Filter whole = Filter.and(split.required(), split.advisory());
        // An opaque condition comes last. It costs the most, and must not see the rows that a required filter keeps
        // from Spark.
        stages = Stream.concat(
                        stagesOf(split.advisory()).map(filter -> new Stage(filter, literalsOf(filter, whole), false)),
                        stagesOf(split.required()).map(filter -> new Stage(filter, literalsOf(filter, whole), true)))
                .filter(stage ->
                        stage.required() || !stage.literals().isAll() || leavesColumnsOut(stage.filter(), output))
                .sorted(Comparator.comparing(stage -> stage.filter() instanceof Filter.Opaque))
                .toList();
    }

    /** The positions that are not deleted and that the files' indexes cannot rule out. */
    RoaringBitmap candidates(ReadCounts counts) {
        RoaringBitmap found = candidates.find(counts);
        return found.isEmpty() ? found : RoaringBitmap.andNot(found, fragment.deleted());
    }

    /** Announces the footers and bitmaps that the filters need. */
    void expectFooters() {
        if (!fragment.isRemote()) {
            return;
        }
        fragment.ahead().deletions();
        fragment.ahead().footers(candidates.testedColumns());
        stages.forEach(stage -> filterOf(stage).rows().expectFooters());
    }

    /** Announces what {@link #candidates} reads besides footers, and the page indexes of the filters' columns. */
    void expectIndexes() {
        if (fragment.isRemote()) {
            candidates.expectIndexes();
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
     * Removes the positions of one segment that fail a stage. An advisory stage tests ever larger samples, and gives up as
     * soon as too many rows have passed.
     */
    RoaringBitmap narrow(int stage, RoaringBitmap positions) {
        if (positions.isEmpty()) {
            return positions;
        }
        RowFilter filter = filterOf(stages.get(stage));
        if (stages.get(stage).required()) {
            return filter.passing(positions, undecided);
        }
        RoaringBitmap result = positions.clone();
        RoaringBitmap untested = positions.clone();
        for (int rows = FIRST_SAMPLE_ROWS; !untested.isEmpty(); rows *= SAMPLE_GROWTH) {
            RoaringBitmap sample = untested.limit(rows);
            untested.andNot(sample);
            RoaringBitmap passing = filter.passing(sample, new RoaringBitmap());
            boolean tooMany = passing.getCardinality() > MAX_PASSING_FRACTION * sample.getCardinality();
            if (!tooMany || untested.isEmpty()) {
                result.andNot(RoaringBitmap.andNot(sample, passing));
            } else {
                break;
            }
        }
        return result;
    }

    /** The positions that a required stage let through although it could not test them. Spark will test them. */
    RoaringBitmap undecided() {
        return undecided;
    }

    /** Frees the decoders of the stages that have run. */
    void releaseDecoders() {
        filters.clear();
    }

    long heldBytes() {
        return filters.values().stream().mapToLong(RowFilter::heldBytes).sum();
    }

    private RowFilter filterOf(Stage stage) {
        ReadBudget whole = fragment.context().budget();
        return filters.computeIfAbsent(
                stage,
                unused -> new RowFilter(
                        fragment,
                        stage.filter(),
                        stage.literals(),
                        whole.withBatchBytes(whole.batchBytes() / stages.size())));
    }

    /** A filter saves nothing if it tests every stored column of the output, because it decodes them all itself. */
    private static boolean leavesColumnsOut(Filter filter, List<Field> output) {
        return output.stream()
                .filter(field -> MetadataField.withId(field.id()).isEmpty())
                .anyMatch(field -> filter instanceof Filter.Opaque opaque
                        ? !opaque.columns().contains(field)
                        : !filter.fieldIds().contains(field.id()));
    }

    /**
     * Splits a filter into stages, by grouping the conjuncts that test the same fields. Stages that test only integers
     * come first, because they are the cheapest. A hint is no stage, because the others imply it.
     */
    private Stream<Filter> stagesOf(Filter filter) {
        return filter.conjuncts().stream()
                .filter(conjunct -> !conjunct.isHint())
                .collect(Collectors.groupingBy(
                        conjunct -> conjunct instanceof Filter.Opaque ? conjunct : conjunct.fieldIds(),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .values()
                .stream()
                .map(Filter::and)
                .sorted(Comparator.comparing(
                        stage -> !stage.fieldIds().stream().allMatch(id -> SparkValues.isInteger(typeOf(id)))));
    }

    /** For an opaque condition, the searches for text in the columns that it reads. For any other filter, none. */
    private static Filter literalsOf(Filter stage, Filter whole) {
        if (!(stage instanceof Filter.Opaque opaque)) {
            return Filter.all();
        }
        Schema read = new Schema(
                0,
                opaque.columns().stream()
                        .filter(column -> column.part() == null)
                        .toList());
        return Filter.and(whole.conjuncts().stream()
                .filter(conjunct -> conjunct.searches()
                        && conjunct.leaves()
                                .allMatch(leaf -> leaf instanceof Filter.Search search
                                        && search.query().texts() <= MAX_TEXTS
                                        && read.find(leaf.fieldId())
                                                .filter(field -> field.type().isText())
                                                .isPresent()))
                .toList());
    }

    private Type typeOf(int fieldId) {
        List<Field> path = fragment.context().path(fieldId);
        return path.get(path.size() - 1).type();
    }
}
