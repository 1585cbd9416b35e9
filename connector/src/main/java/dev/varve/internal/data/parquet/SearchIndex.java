package dev.varve.internal.data.parquet;

import dev.varve.internal.data.search.IndexSegment;
import dev.varve.internal.expressions.SearchQuery;
import dev.varve.internal.metadata.ByteRange;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** The search indexes of an open file. Its footer lists their segments, which are read only when a query needs them. */
public final class SearchIndex {
    private static final String FOOTER_KEY = "varve.search-index";

    /** Where the index of the rows {@code [start, end)} of one field is stored. */
    record Segment(int fieldId, int start, int end, ByteRange stored) {}

    /**
     * The result of some queries on one field.
     *
     * @param ruledOut for each query, the rows that cannot match it
     */
    public record Answers(List<RoaringBitmap> ruledOut, int segmentsRead) {}

    private final FileBytes file;
    private final List<Segment> segments;

    SearchIndex(FileBytes file, Map<String, String> footerEntries) {
        this.file = file;
        segments = Stream.ofNullable(footerEntries.get(FOOTER_KEY))
                .flatMap(listed -> Arrays.stream(listed.split(";")))
                .map(segment -> Arrays.stream(segment.split(","))
                        .mapToLong(Long::parseLong)
                        .toArray())
                .map(numbers -> new Segment(
                        (int) numbers[0],
                        (int) numbers[1],
                        (int) numbers[2],
                        new ByteRange(numbers[3], (int) numbers[4], (int) numbers[5])))
                .toList();
    }

    static Map<String, String> footerEntries(List<Segment> segments) {
        return segments.isEmpty()
                ? Map.of()
                : Map.of(FOOTER_KEY, segments.stream().map(SearchIndex::text).collect(Collectors.joining(";")));
    }

    /** Asks the segments that cover some of {@code rows}. Only one is in memory at a time. */
    public Answers ask(int fieldId, List<SearchQuery> queries, RoaringBitmap rows) {
        List<RoaringBitmap> ruledOut =
                queries.stream().map(query -> new RoaringBitmap()).toList();
        List<Segment> needed = covering(fieldId, rows);
        for (Segment segment : needed) {
            IndexSegment index = new IndexSegment(file.read(segment.stored()));
            for (int i = 0; i < queries.size(); i++) {
                ruledOut.get(i).or(index.ruledOut(queries.get(i), segment.start(), segment.end()));
            }
        }
        return new Answers(ruledOut, needed.size());
    }

    /** What {@link #ask} would fetch. */
    public List<Prefetcher.Range> ranges(int fieldId, RoaringBitmap rows) {
        return covering(fieldId, rows).stream()
                .flatMap(segment -> file.uncached(segment.stored()).stream())
                .toList();
    }

    public long bytes() {
        return segments.stream().mapToLong(segment -> segment.stored().length()).sum();
    }

    /** Reads every segment, and fails if one does not match its checksum. */
    public void check() {
        segments.forEach(segment -> file.read(segment.stored()));
    }

    private List<Segment> covering(int fieldId, RoaringBitmap rows) {
        return segments.stream()
                .filter(segment ->
                        segment.fieldId() == fieldId && rows.intersects((long) segment.start(), segment.end()))
                .toList();
    }

    private static String text(Segment segment) {
        ByteRange stored = segment.stored();
        return LongStream.of(
                        segment.fieldId(),
                        segment.start(),
                        segment.end(),
                        stored.offset(),
                        stored.length(),
                        stored.crc32c())
                .mapToObj(Long::toString)
                .collect(Collectors.joining(","));
    }
}
