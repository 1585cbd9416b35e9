package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.parquet.SearchIndex;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.roaringbitmap.RoaringBitmap;

/** Finds the positions of a split that the indexes in its files cannot rule out. It decodes no row. */
final class CandidateRows {
    private final OpenFragment fragment;
    private final Split split;
    /** The conjuncts that need a search index, and the others. */
    private final Filter searching;

    private final Filter plain;
    private final IdentityHashMap<Filter.Leaf, RoaringBitmap> ruledOutBySearch = new IdentityHashMap<>();

    CandidateRows(OpenFragment fragment, Split split) {
        this.fragment = fragment;
        this.split = split;
        List<Filter> conjuncts = Filter.and(split.required(), split.advisory()).conjuncts();
        searching = Filter.and(conjuncts.stream().filter(Filter::searches).toList());
        plain = Filter.and(conjuncts.stream().filter(each -> !each.searches()).toList());
    }

    /** The top-level columns that the split's filters test, apart from those that only an opaque condition reads. */
    List<Field> testedColumns() {
        return StructPruning.holding(
                fragment.context(), Filter.and(plain, searching).fieldIds());
    }

    /** Announces what {@link #find} reads besides footers, and the page indexes of the tested columns. */
    void expectIndexes() {
        fragment.ahead().indexes(testedColumns(), Filter.and(plain, searching), split.start(), split.end());
    }

    /** Asks search indexes last, and only about the rows that are left, because they take the longest to read. */
    RoaringBitmap find(ReadCounts counts) {
        RoaringBitmap rows = candidates(plain);
        if (rows.isEmpty() || searching.isAll()) {
            return rows;
        }
        searching
                .leaves()
                .filter(Filter.Search.class::isInstance)
                .map(Filter.Search.class::cast)
                .collect(Collectors.groupingBy(Filter.Search::fieldId))
                .forEach((fieldId, leaves) -> askSearchIndex(fieldId, leaves, rows, counts));
        RoaringBitmap found = RoaringBitmap.and(rows, candidates(searching));
        counts.addRowsSkippedBySearch(rows.getCardinality() - found.getCardinality());
        return found;
    }

    private void askSearchIndex(int fieldId, List<Filter.Search> leaves, RoaringBitmap rows, ReadCounts counts) {
        baseFile(fieldId).flatMap(fragment::searchIndex).ifPresent(index -> {
            SearchIndex.Answers answers =
                    index.ask(fieldId, leaves.stream().map(Filter.Search::query).toList(), rows);
            counts.addSearchSegments(answers.segmentsRead());
            for (int i = 0; i < leaves.size(); i++) {
                ruledOutBySearch.put(leaves.get(i), answers.ruledOut().get(i));
            }
        });
    }

    private RoaringBitmap candidates(Filter filter) {
        if (filter instanceof Filter.Or or) {
            RoaringBitmap any = new RoaringBitmap();
            or.parts().forEach(part -> any.or(candidates(part)));
            return any;
        }
        RoaringBitmap all = wholeSplit();
        if (filter instanceof Filter.Leaf leaf) {
            return MetadataField.withId(leaf.fieldId()).isPresent()
                    ? all
                    : RoaringBitmap.and(all, candidatesOfLeaf(leaf));
        }
        for (Filter part : filter.operands()) {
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
    private RoaringBitmap candidatesOfLeaf(Filter.Leaf leaf) {
        List<Field> path = fragment.context().path(leaf.fieldId());
        RoaringBitmap rows = baseFile(leaf.fieldId())
                .map(file -> leaf instanceof Filter.Search
                        ? RoaringBitmap.andNot(wholeSplit(), ruledOutBySearch.getOrDefault(leaf, new RoaringBitmap()))
                        : fragment.data(file)
                                .candidates(
                                        path,
                                        leaf,
                                        split.withoutNan().contains(leaf.fieldId()),
                                        split.start(),
                                        split.end()))
                .orElseGet(() -> BoundsEvaluator.accepts(leaf, Value.ofNull()) ? wholeSplit() : new RoaringBitmap());
        split.fragment().files().overlaysOf(path.get(0).id()).forEach(overlay -> rows.or(fragment.coverage(overlay)));
        return rows;
    }

    private Optional<DataFile> baseFile(int fieldId) {
        return split.fragment()
                .files()
                .base(fragment.context().path(fieldId).get(0).id());
    }

    private RoaringBitmap wholeSplit() {
        return RoaringBitmap.bitmapOfRange(split.start(), split.end());
    }
}
