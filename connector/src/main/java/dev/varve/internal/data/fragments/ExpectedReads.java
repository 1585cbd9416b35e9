package dev.varve.internal.data.fragments;

import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.parquet.OpenDataFile;
import dev.varve.internal.data.parquet.Prefetcher;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tells the {@link Prefetcher} what is about to be read from the files of one remote fragment. For a local fragment it
 * does nothing. The calls depend on one another: page indexes are found through footers, and pages through both. So a
 * call may wait for what the call before it announced.
 */
public final class ExpectedReads {
    private final OpenFragment fragment;
    private final Prefetcher prefetcher;

    /** The footers and bitmaps that have been announced. Each is read only once. */
    private final Set<List<Object>> announced = new HashSet<>();

    ExpectedReads(OpenFragment fragment, Prefetcher prefetcher) {
        this.fragment = fragment;
        this.prefetcher = prefetcher;
    }

    public void deletions() {
        if (fragment.isRemote()) {
            files().deletions().forEach(file -> expectOnce(fragment.bytes(file), file.bitmap()));
        }
    }

    /** The positions that these overlays cover. */
    public void coverage(List<Overlay> overlays) {
        if (fragment.isRemote()) {
            overlays.forEach(overlay -> expectOnce(fragment.bytes(overlay.file()), overlay.coverage()));
        }
    }

    /** The footers of the files that hold some top-level columns, and the coverage of the overlays among them. */
    void footers(List<Field> columns) {
        if (fragment.isRemote()) {
            dataFiles(columns).keySet().forEach(file -> expectOnce(fragment.bytes(file), file.footer()));
            overlays(columns)
                    .keySet()
                    .forEach(overlay -> expectOnce(
                            fragment.bytes(overlay.file()),
                            overlay.coverage(),
                            overlay.file().footer()));
        }
    }

    /** The page indexes of some columns, and what else it takes to find the rows that may pass a filter. */
    void indexes(List<Field> columns, Filter filter, int from, int to) {
        if (fragment.isRemote()) {
            List<Prefetcher.Range> ranges = new ArrayList<>();
            dataFiles(columns)
                    .forEach((file, held) -> ranges.addAll(fragment.data(file).indexRanges(held, from, to)));
            addRangesToTest(filter, from, to, ranges);
            prefetcher.expect(List.of(ranges.stream().distinct().toList()));
        }
    }

    /** The pages of some columns at some positions, with those of their overlays. Earlier announcements lapse. */
    void pages(List<Field> columns, List<RoaringBitmap> segments) {
        if (!fragment.isRemote()) {
            return;
        }
        RoaringBitmap positions = RoaringBitmap.or(segments.iterator());
        List<List<Prefetcher.Range>> pages = new ArrayList<>();
        if (!positions.isEmpty()) {
            dataFiles(columns)
                    .forEach((file, held) ->
                            pages.addAll(pageRanges(fragment.data(file), held, inReadingOrder(segments, positions))));
            overlays(columns).forEach((overlay, held) -> {
                RoaringBitmap coverage = fragment.coverage(overlay);
                RoaringBitmap covered = RoaringBitmap.and(coverage, positions);
                if (!covered.isEmpty()) {
                    pages.addAll(fragment.input(overlay.file(), overlay.rows())
                            .pageRanges(held, OverlayCells.rowsInFile(coverage, covered)));
                }
            });
        }
        prefetcher.expectInstead(fragment.files(), pages);
    }

    /** Ascending segments can be taken as one. */
    private static List<RoaringBitmap> inReadingOrder(List<RoaringBitmap> segments, RoaringBitmap all) {
        List<RoaringBitmap> filled =
                segments.stream().filter(each -> !each.isEmpty()).toList();
        return filled.get(0).first() == all.first() ? List.of(all) : filled;
    }

    /** The ranges of each column, in the order in which the segments need them. */
    private static List<List<Prefetcher.Range>> pageRanges(
            OpenDataFile file, List<Field> columns, List<RoaringBitmap> segments) {
        List<List<List<Prefetcher.Range>>> bySegment =
                segments.stream().map(rows -> file.pageRanges(columns, rows)).toList();
        return IntStream.range(0, bySegment.get(0).size())
                .mapToObj(column -> bySegment.stream()
                        .flatMap(segment -> segment.get(column).stream())
                        .distinct()
                        .toList())
                .toList();
    }

    private void addRangesToTest(Filter filter, int from, int to, List<Prefetcher.Range> ranges) {
        if (!(filter instanceof Filter.Leaf leaf)) {
            filter.operands().forEach(part -> addRangesToTest(part, from, to, ranges));
        } else if (MetadataField.withId(leaf.fieldId()).isEmpty()) {
            List<Field> path = fragment.context().path(leaf.fieldId());
            files().base(path.get(0).id())
                    .ifPresent(file -> ranges.addAll(
                            leaf instanceof Filter.Search
                                    ? searchRanges(file, leaf.fieldId(), from, to)
                                    : fragment.data(file).rangesToTest(path, leaf, from, to)));
        }
    }

    private List<Prefetcher.Range> searchRanges(DataFile file, int fieldId, int from, int to) {
        return fragment.searchIndex(file)
                .map(index -> index.ranges(fieldId, RoaringBitmap.bitmapOfRange(from, to)))
                .orElse(List.of());
    }

    private void expectOnce(FileBytes file, ByteRange... ranges) {
        prefetcher.expect(Stream.of(ranges)
                .filter(range -> announced.add(List.of(file, range)))
                .map(file::uncached)
                .toList());
    }

    private Map<DataFile, List<Field>> dataFiles(List<Field> columns) {
        return byFile(columns, id -> files().base(id).stream().toList());
    }

    private Map<Overlay, List<Field>> overlays(List<Field> columns) {
        return byFile(columns, files()::overlaysOf);
    }

    private static <F> Map<F, List<Field>> byFile(List<Field> columns, IntFunction<List<F>> filesOfColumn) {
        Map<F, List<Field>> byFile = new LinkedHashMap<>();
        for (Field column : columns) {
            filesOfColumn
                    .apply(column.id())
                    .forEach(file -> byFile.computeIfAbsent(file, unused -> new ArrayList<>())
                            .add(column));
        }
        return byFile;
    }

    private FragmentFiles files() {
        return fragment.fragment().files();
    }
}
