package dev.varve.internal.data.parquet;

import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the pages of one column in one row group, and builds its bloom filter. The column uses a dictionary if that makes its
 * first page smaller, and for as long as the dictionary has room.
 */
final class ChunkWriter {
    private static final double BLOOM_FALSE_POSITIVES = 0.01;
    private static final int MIN_TRIAL_BYTES = 16 << 10;

    private final ColumnDescriptor column;
    private final ColumnChunkPageWriteStore store;
    private final PageWriter pages;
    private final PageCodec codec;
    private final PageScratch scratch;
    private final @Nullable BloomFilter hasher;
    private final LongStream.Builder hashes = LongStream.builder();

    /** Null once the column has stopped using it. */
    private @Nullable PageDictionary dictionary;

    /** Null until a page is large enough to show how hard the column is worth compressing. */
    private PageCodec.@Nullable Effort effort;

    private boolean wrotePage;

    ChunkWriter(
            ColumnDescriptor column,
            ColumnChunkPageWriteStore store,
            PageCodec codec,
            PageScratch scratch,
            boolean bloom) {
        this.codec = codec;
        this.column = column;
        this.store = store;
        this.scratch = scratch;
        pages = store.getPageWriter(column);
        hasher = bloom ? new BlockSplitBloomFilter(0) : null;
        PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
        dictionary = type == PrimitiveTypeName.BOOLEAN || type == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY
                ? null
                : new PageDictionary();
    }

    /** The size of the finished pages and of the dictionary. */
    long heldBytes() {
        return pages.getMemSize() + (dictionary == null ? 0 : dictionary.heldBytes());
    }

    /** Writes a page, clears the levels and the values, and returns the page's stored size. */
    long writePage(PageLevels repetitions, PageLevels definitions, PageValues values, int cells, int rows)
            throws IOException {
        Statistics<?> statistics = Statistics.createStats(column.getPrimitiveType());
        statistics.incrementNumNulls((long) cells - values.count());

        if (hasher != null) {
            values.hash(hasher, hashes);
        }
        PageBytes page = scratch.emptyPage();
        repetitions.writeTo(page, cells, scratch);
        definitions.writeTo(page, cells, scratch);
        long[] ids = writeIds(values, page);
        values.describe(statistics, ids);
        Encoding encoding = ids != null ? Encoding.RLE_DICTIONARY : values.writeTo(page);
        if (effort == null && page.size() >= MIN_TRIAL_BYTES) {
            effort = codec.effortFor(page.array(), page.size());
        }
        codec.setEffort(Objects.requireNonNullElse(effort, PageCodec.Effort.USUAL));
        long before = pages.getMemSize();
        pages.writePage(
                page.asInput(), cells, rows, statistics, repetitions.encoding(), definitions.encoding(), encoding);
        values.clear();
        wrotePage = true;
        return pages.getMemSize() - before;
    }

    void finish() throws IOException {
        endDictionary();
        long[] sorted = hashes.build().sorted().toArray();
        if (sorted.length > 0) {
            long distinct = 1
                    + IntStream.range(1, sorted.length)
                            .filter(i -> sorted[i] != sorted[i - 1])
                            .count();
            int bits = BlockSplitBloomFilter.optimalNumOfBits(distinct, BLOOM_FALSE_POSITIVES);
            BloomFilter bloom = new BlockSplitBloomFilter(bits / Byte.SIZE, BlockSplitBloomFilter.UPPER_BOUND_BYTES);
            Arrays.stream(sorted).forEach(bloom::insertHash);
            store.getBloomFilterWriter(column).writeBloomFilter(bloom);
        }
    }

    /** Writes the values as ids of the dictionary and returns those, or returns null and leaves the page as it was. */
    private long @Nullable [] writeIds(PageValues values, PageBytes page) throws IOException {
        PageDictionary known = dictionary;
        if (known == null) {
            return null;
        }
        long[] ids = scratch.numbers(values.count());
        int start = page.size();
        if (values.lookUp(known, ids)) {
            int bits = NumberEncodings.bitsOf(Math.max(0, known.size() - 1));
            page.add(bits, 1);
            NumberEncodings.writeRuns(ids, values.count(), bits, page);
            if (wrotePage || page.size() - start + known.bytes() < values.plainBytes()) {
                known.keepEntries();
                return ids;
            }
        }
        page.truncate(start);
        endDictionary();
        return null;
    }

    private void endDictionary() throws IOException {
        DictionaryPage entries = dictionary == null ? null : dictionary.toPage().orElse(null);
        dictionary = null;
        if (entries != null) {
            codec.setEffort(PageCodec.Effort.USUAL);
            pages.writeDictionaryPage(entries);
        }
    }
}
