package dev.varve.internal.data.parquet;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.RowsMatching;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows of a file that may pass a test, by statistics, bloom filters, dictionaries and page indexes. */
final class CandidateRowFinder {
    private final ParquetInput file;
    private final Filter.Leaf test;
    private final boolean mayHoldNan;

    CandidateRowFinder(ParquetInput file, Filter.Leaf test, boolean mayHoldNan) {
        this.file = file;
        this.test = test;
        this.mayHoldNan = mayHoldNan;
    }

    /**
     * The rows in {@code [from, to)} that may pass a test. The result includes every row that does pass.
     *
     * @param path the fields from a top-level column down to the tested field
     * @param withoutNan whether the field is known to hold no NaN. Parquet's bounds may ignore NaN, so those of a
     *     floating-point field are used only if this is true.
     */
    static RoaringBitmap candidates(
            ParquetInput file, List<Field> path, Filter.Leaf test, boolean withoutNan, int from, int to) {
        RoaringBitmap rows = RoaringBitmap.bitmapOfRange(from, to);
        Type type = path.get(path.size() - 1).type();
        if (!type.isOrdered()) {
            return rows;
        }
        Optional<ColumnDescriptor> column = FileProjection.column(file.schema(), path);
        if (column.isEmpty()) {
            return BoundsEvaluator.accepts(test, Value.ofNull()) ? rows : new RoaringBitmap();
        }
        return new CandidateRowFinder(file, test, type.isFloating() && !withoutNan).candidates(column.get(), from, to);
    }

    RoaringBitmap candidates(ColumnDescriptor column, int from, int to) {
        RoaringBitmap rows = RoaringBitmap.bitmapOfRange(from, to);
        for (int row = from; row < to; row = file.groupEnd(row)) {
            removeFailing(column, file.groupStart(row), file.groupEnd(row), rows);
        }
        return rows;
    }

    /** The dictionaries that {@link #candidates} will read, because the footer does not rule their row groups out. */
    static List<Prefetcher.Range> dictionariesToRead(
            ParquetInput file, List<Field> path, Filter.Leaf test, int from, int to) {
        Type type = path.get(path.size() - 1).type();
        Optional<ColumnDescriptor> column =
                type.isOrdered() ? FileProjection.column(file.schema(), path) : Optional.empty();
        CandidateRowFinder finder = new CandidateRowFinder(file, test, type.isFloating());
        return column.map(found -> finder.dictionariesToRead(found, from, to)).orElse(List.of());
    }

    List<Prefetcher.Range> dictionariesToRead(ColumnDescriptor column, int from, int to) {
        List<Prefetcher.Range> ranges = new ArrayList<>();
        for (int row = from; row < to; row = file.groupEnd(row)) {
            ColumnChunkMetaData chunk = file.chunk(column, row);
            if (dictionaryDecides(chunk) && !failsByStatistics(chunk) && !failsByBloomFilter(chunk)) {
                ranges.add(PageRanges.dictionary(file.bytes(), chunk, file.offsetIndex(chunk)));
            }
        }
        return ranges;
    }

    private void removeFailing(ColumnDescriptor column, int start, int end, RoaringBitmap rows) {
        ColumnChunkMetaData chunk = file.chunk(column, start);
        if (failsByStatistics(chunk) || failsByBloomFilter(chunk) || failsByDictionary(column, chunk, start)) {
            rows.remove((long) start, end);
            return;
        }
        file.columnIndex(chunk).ifPresent(index -> {
            OffsetIndex offsets = file.offsetIndex(chunk);
            List<ByteBuffer> lower = index.getMinValues();
            List<ByteBuffer> upper = index.getMaxValues();
            for (int page = 0; page < offsets.getPageCount(); page++) {
                boolean hasNull =
                        index.getNullCounts() == null || index.getNullCounts().get(page) != 0;
                ValueBounds bounds = index.getNullPages().get(page)
                        ? ValueBounds.exactly(Value.ofNull())
                        : bounds(chunk, lower.get(page), upper.get(page), hasNull);
                if (BoundsEvaluator.verdict(test, bounds) == RowsMatching.NONE) {
                    rows.remove(
                            start + offsets.getFirstRowIndex(page),
                            start + offsets.getLastRowIndex(page, end - start) + 1);
                }
            }
        });
    }

    private boolean failsByStatistics(ColumnChunkMetaData chunk) {
        Statistics<?> stats = chunk.getStatistics();
        boolean hasNull = !stats.isNumNullsSet() || stats.getNumNulls() > 0;
        ValueBounds bounds = stats.hasNonNullValue()
                ? bounds(chunk, ByteBuffer.wrap(stats.getMinBytes()), ByteBuffer.wrap(stats.getMaxBytes()), hasNull)
                : new ValueBounds(null, null, hasNull, stats.getNumNulls() != chunk.getValueCount());
        return BoundsEvaluator.verdict(test, bounds) == RowsMatching.NONE;
    }

    private boolean failsByBloomFilter(ColumnChunkMetaData chunk) {
        return test instanceof Filter.In in
                && !in.negated()
                && file.bloomFilter(chunk)
                        .filter(bloom -> in.values().stream()
                                .noneMatch(value -> ParquetValues.mayContain(bloom, chunk.getPrimitiveType(), value)))
                        .isPresent();
    }

    private boolean dictionaryDecides(ColumnChunkMetaData chunk) {
        EncodingStats encodings = chunk.getEncodingStats();
        return (test instanceof Filter.In || test instanceof Filter.Match)
                && encodings != null
                && !encodings.hasNonDictionaryEncodedPages();
    }

    private boolean failsByDictionary(ColumnDescriptor column, ColumnChunkMetaData chunk, int start) {
        if (!dictionaryDecides(chunk)) {
            return false;
        }
        DictionaryPage page = new PageFetcher(file, column, start, 0).readDictionaryPage();
        if (page == null) {
            return false;
        }
        try {
            org.apache.parquet.column.Dictionary dictionary = page.getEncoding().initDictionary(column, page);
            return IntStream.rangeClosed(0, dictionary.getMaxId())
                    .noneMatch(id -> BoundsEvaluator.accepts(
                            test, ParquetValues.dictionaryEntry(chunk.getPrimitiveType(), dictionary, id)));
        } catch (IOException e) {
            throw file.bytes().corrupt("a dictionary cannot be decoded", e);
        }
    }

    private ValueBounds bounds(ColumnChunkMetaData chunk, ByteBuffer lower, ByteBuffer upper, boolean hasNull) {
        return mayHoldNan
                ? new ValueBounds(null, null, hasNull, true)
                : new ValueBounds(
                        ParquetValues.plain(chunk.getPrimitiveType(), lower),
                        ParquetValues.plain(chunk.getPrimitiveType(), upper),
                        hasNull,
                        true);
    }
}
