package dev.varve.internal.data.parquet;

import com.github.luben.zstd.ZstdException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Supplies the pages of one column that hold selected rows, from a file that Varve wrote. It fetches pages only when
 * the decoder asks for them, so its memory does not grow with the row group. Neighbouring pages are fetched in one
 * read.
 */
final class PageFetcher implements PageSource {
    /** A buffer that is larger than this is not reused for the next page. */
    private static final int MAX_REUSED_BYTES = 4 << 20;

    /** The memory in which one page is decompressed, and rewritten as plain values if it holds deltas. */
    private final class Buffers {
        private final DeltaEncodedPages deltas = new DeltaEncodedPages(column);
        private byte[] decompressed = new byte[0];
    }

    private final ParquetInput file;
    private final ColumnDescriptor column;
    private final int readAheadBytes;
    private final ReadBuffer fetched;
    private final Deque<Buffers> inUse = new ArrayDeque<>(2);
    private @Nullable Buffers spare;
    private ColumnChunkMetaData chunk;
    private OffsetIndex index;
    private @Nullable DictionaryPage dictionary;
    private int groupRows;
    private int[] selectedPages = new int[0];
    private int nextSelected;
    private long pagesRead;
    private long lastPageOffset = -1;
    private boolean keepsDeltas;

    /** Starts at the row group that holds {@code row}. */
    PageFetcher(ParquetInput file, ColumnDescriptor column, int row, int readAheadBytes) {
        this.file = file;
        this.column = column;
        this.readAheadBytes = readAheadBytes;
        fetched = new ReadBuffer(file.bytes(), readAheadBytes);
        chunk = file.chunk(column, row);
        index = file.offsetIndex(chunk);
    }

    /**
     * Selects the pages that hold the given rows, which must lie in one row group. Returns whether the first of those
     * rows is the first row of a page.
     */
    @SuppressWarnings("ReferenceEquality")
    boolean select(RoaringBitmap rows) {
        int first = rows.first();
        if (chunk != file.chunk(column, first)) {
            chunk = file.chunk(column, first);
            index = file.offsetIndex(chunk);
            dictionary = null;
        }
        int start = file.groupStart(first);
        groupRows = file.groupEnd(first) - start;
        selectedPages =
                PageRanges.pagesHolding(index, rows, start, start + groupRows).toArray();
        nextSelected = 0;
        return start + index.getFirstRowIndex(selectedPages[0]) == first;
    }

    /** Leaves pages of deltas as they are, for a decoder that is not Spark's. */
    PageFetcher keepingDeltas() {
        keepsDeltas = true;
        return this;
    }

    long pagesRead() {
        return pagesRead;
    }

    @Override
    public void release() {
        Buffers free = inUse.remove();
        spare = free.decompressed.length <= MAX_REUSED_BYTES ? free : null;
    }

    @Override
    public long fetchedBytes() {
        return fetched.array().length;
    }

    @Override
    public long getTotalValueCount() {
        return chunk.getValueCount();
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        long start = chunk.getStartingPos();
        if (dictionary == null && start < index.getOffset(0)) {
            byte[] stored = new byte[Math.toIntExact(index.getOffset(0) - start)];
            file.bytes().read(start, stored, stored.length);
            Buffers dictionaryBuffers = new Buffers();
            PageHeader header = decompress(stored, 0, stored.length, dictionaryBuffers);
            int size = header.getUncompressed_page_size();
            dictionary = PageHeaders.dictionaryPage(header, BytesInput.from(dictionaryBuffers.decompressed, 0, size));
        }
        return dictionary;
    }

    @Override
    public @Nullable DataPage readPage() {
        if (nextSelected == selectedPages.length) {
            return null;
        }
        int page = selectedPages[nextSelected];
        if (!fetched.holds(index.getOffset(page), end(page))) {
            fetchFrom(nextSelected);
        }
        nextSelected++;
        if (index.getOffset(page) != lastPageOffset) {
            lastPageOffset = index.getOffset(page);
            pagesRead++;
        }
        Buffers buffers = spare == null ? new Buffers() : spare;
        spare = null;
        inUse.add(buffers);
        PageHeader header = decompress(
                fetched.array(), fetched.indexOf(index.getOffset(page)), index.getCompressedPageSize(page), buffers);
        fetched.dropIfHuge();
        byte[] decompressed = buffers.decompressed;
        DataPageHeader data = header.getData_page_header();
        ByteBuffer body = ByteBuffer.wrap(decompressed, 0, header.getUncompressed_page_size());
        Encoding values = PageHeaders.encoding(data.getEncoding());
        if (values == Encoding.DELTA_BINARY_PACKED && !keepsDeltas) {
            body = buffers.deltas.toPlain(
                    decompressed,
                    DeltaEncodedPages.levelBytes(decompressed, column.getMaxRepetitionLevel() > 0 ? 2 : 1));
            values = Encoding.PLAIN;
        }
        long firstRow = index.getFirstRowIndex(page);
        int rows = (int) (index.getLastRowIndex(page, groupRows) - firstRow + 1);
        return PageHeaders.dataPage(data, BytesInput.from(body.array(), 0, body.limit()), values, firstRow, rows);
    }

    private long end(int page) {
        return index.getOffset(page) + index.getCompressedPageSize(page);
    }

    /**
     * Fetches a selected page together with the selected pages after it, up to the read-ahead limit. Small gaps between
     * them are fetched too, because one longer request costs less than two.
     */
    private void fetchFrom(int first) {
        long from = index.getOffset(selectedPages[first]);
        int last = first;
        boolean prefetched = file.bytes().isPrefetched(from);
        while (!prefetched
                && last + 1 < selectedPages.length
                && end(selectedPages[last + 1]) - from <= readAheadBytes
                && index.getOffset(selectedPages[last + 1]) - end(selectedPages[last]) <= readAheadBytes / 8) {
            last++;
        }
        fetched.fetch(from, end(selectedPages[last]));
    }

    private PageHeader decompress(byte[] stored, int offset, int length, Buffers target) {
        try {
            ByteArrayInputStream in = new ByteArrayInputStream(stored, offset, length);
            PageHeader header = Util.readPageHeader(in);
            int bodyLength = in.available();
            int body = offset + length - bodyLength;
            PageHeaders.requireChecksum(header, stored, body, bodyLength);
            // The checksum does not cover the header, and a damaged size must not cause a huge allocation.
            if (header.getUncompressed_page_size() > chunk.getTotalUncompressedSize()) {
                throw new IOException("checksum mismatch");
            }
            target.decompressed = PageCodec.ensureCapacity(
                    target.decompressed, header.getUncompressed_page_size() + PageCursor.PADDING);
            file.codec(chunk)
                    .decompress(stored, body, bodyLength, target.decompressed, header.getUncompressed_page_size());
            return header;
        } catch (IOException | ZstdException e) {
            throw file.bytes().damagedPage(chunk, e);
        }
    }
}
