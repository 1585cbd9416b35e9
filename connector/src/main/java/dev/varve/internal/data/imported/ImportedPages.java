package dev.varve.internal.data.imported;

import com.github.luben.zstd.ZstdException;
import dev.varve.internal.data.parquet.PageCodec;
import dev.varve.internal.data.parquet.PageRanges;
import dev.varve.internal.data.parquet.PageSource;
import dev.varve.internal.data.parquet.Prefetcher;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Supplies the pages of one column chunk that hold selected rows, from an imported file. If the file has no offset
 * index, this class finds the pages by reading one page header after another, and only as far as the selected rows
 * require.
 */
final class ImportedPages implements PageSource {
    private static final int USUAL_PAGE_BYTES = 1 << 20;

    /**
     * A data page. The rows {@code [firstRow, endRow)} of the row group start in it.
     *
     * @param continues whether the page begins with the rest of a row from an earlier page
     */
    private record Page(long offset, long end, int firstRow, int endRow, boolean continues) {}

    private final ImportedFooter footer;
    private final ImportedFooter.Group group;
    private final ColumnDescriptor column;
    private final ColumnChunkMetaData chunk;
    private final PageCodec codec;
    private final ReadAheadStream in;
    private final int readAheadBytes;
    private final List<Page> pages = new ArrayList<>();
    private final BitSet readPages = new BitSet();
    private @Nullable DictionaryPage dictionary;
    private long nextHeaderOffset;
    private long valuesAfterKnownPages;
    private RoaringBitmap rows = new RoaringBitmap();
    private int nextPage;
    private boolean pageSelected;

    ImportedPages(
            ImportedFooter footer,
            ImportedFooter.Group group,
            ColumnDescriptor column,
            PageCodec codec,
            ReadAheadStream in,
            int readAheadBytes) {
        this.footer = footer;
        this.group = group;
        this.column = column;
        this.codec = codec;
        this.in = in;
        this.readAheadBytes = readAheadBytes;
        chunk = group.chunk(column);
        nextHeaderOffset = chunk.getStartingPos();
        valuesAfterKnownPages = chunk.getValueCount();
        footer.offsetIndex(chunk).ifPresent(this::addPagesFromIndex);
    }

    /**
     * The ranges that a reader of some rows will read. Without an offset index, the reader starts at the beginning of
     * the chunk, and it is assumed that all rows are about the same size.
     */
    static List<Prefetcher.Range> ranges(
            ImportedFooter footer, ImportedFooter.Group group, ColumnDescriptor column, RoaringBitmap rows) {
        ColumnChunkMetaData chunk = group.chunk(column);
        Optional<OffsetIndex> index = footer.offsetIndex(chunk).filter(found -> found.getPageCount() > 0);
        if (index.isPresent()) {
            return PageRanges.of(footer.bytes(), chunk, index.get(), rows, group.start(), group.end());
        }
        double share = (rows.previousValue(group.end() - 1) + 1.0 - group.start()) / (group.end() - group.start());
        long length = Math.min(chunk.getTotalSize(), (long) (share * chunk.getTotalSize()) + USUAL_PAGE_BYTES)
                + ReadAheadStream.MIN_FETCH_BYTES;
        return LongStream.iterate(0, done -> done < length, done -> done + USUAL_PAGE_BYTES)
                .mapToObj(done ->
                        footer.bytes().range(chunk.getStartingPos() + done, Math.min(USUAL_PAGE_BYTES, length - done)))
                .toList();
    }

    /** Selects some rows of the row group, by their positions in the file. */
    void select(RoaringBitmap selected) {
        rows = selected;
        nextPage = 0;
    }

    int pagesRead() {
        return readPages.cardinality();
    }

    @Override
    public long fetchedBytes() {
        return in.bufferBytes();
    }

    @Override
    public long getTotalValueCount() {
        return chunk.getValueCount();
    }

    @Override
    public @Nullable DictionaryPage readDictionaryPage() {
        try {
            if (dictionary == null && (pages.isEmpty() || pages.get(0).offset() > chunk.getStartingPos())) {
                in.seek(
                        chunk.getStartingPos(),
                        pages.isEmpty()
                                ? readAheadLimit(chunk.getStartingPos())
                                : pages.get(0).offset());
                PageHeader header = Util.readPageHeader(in);
                if (header.getType() == PageType.DICTIONARY_PAGE) {
                    dictionary = new StoredPage(header, in, codec).dictionary();
                }
            }
            return dictionary;
        } catch (IOException | ZstdException e) {
            throw footer.bytes().damagedPage(chunk, e);
        }
    }

    @Override
    public @Nullable DataPage readPage() {
        try {
            for (; findPage(nextPage); nextPage++) {
                Page page = pages.get(nextPage);
                if (!page.continues()) {
                    if (group.start() + page.firstRow() > rows.last()) {
                        break;
                    }
                    pageSelected = holdsSelectedRow(page.firstRow(), endOfJoinedPages(nextPage));
                }
                if (pageSelected) {
                    in.seek(page.offset(), fetchEnd(nextPage));
                    readPages.set(nextPage++);
                    return new StoredPage(Util.readPageHeader(in), in, codec)
                            .data(column, page.firstRow(), page.endRow() - page.firstRow());
                }
            }
            return null;
        } catch (IOException | ZstdException e) {
            throw footer.bytes().damagedPage(chunk, e);
        }
    }

    private void addPagesFromIndex(OffsetIndex index) {
        for (int page = 0; page < index.getPageCount(); page++) {
            pages.add(new Page(
                    index.getOffset(page),
                    index.getOffset(page) + index.getCompressedPageSize(page),
                    (int) index.getFirstRowIndex(page),
                    (int) index.getLastRowIndex(page, group.end() - group.start()) + 1,
                    false));
        }
        valuesAfterKnownPages = 0;
    }

    /**
     * The row after the last row of a page and of the pages that continue it. The decoder can only start at the
     * beginning of a row, so pages that share a row are read or skipped together.
     */
    private int endOfJoinedPages(int first) throws IOException {
        int last = first;
        while (column.getMaxRepetitionLevel() > 0
                && findPage(last + 1)
                && pages.get(last + 1).continues()) {
            last++;
        }
        return pages.get(last).endRow();
    }

    private boolean holdsSelectedRow(int firstRow, int endRow) {
        return rows.intersects((long) group.start() + firstRow, (long) group.start() + endRow);
    }

    /**
     * The offset at which the fetch for a page should end. The fetch includes the selected pages that directly follow.
     * If later pages are needed but have not been found yet, it goes up to the read-ahead limit.
     */
    private long fetchEnd(int first) {
        long limit = readAheadLimit(pages.get(first).offset());
        int last = first;
        while (last + 1 < pages.size()
                && pages.get(last + 1).end() <= limit
                && holdsSelectedRow(
                        pages.get(last + 1).firstRow(), pages.get(last + 1).endRow())) {
            last++;
        }
        return last + 1 == pages.size() && group.start() + pages.get(last).endRow() <= rows.last()
                ? limit
                : pages.get(last).end();
    }

    private long readAheadLimit(long offset) {
        return Math.min(
                offset + (footer.bytes().isPrefetched(offset) ? 0 : readAheadBytes),
                chunk.getStartingPos() + chunk.getTotalSize());
    }

    /**
     * Reads page headers until the page with this index is found, and returns whether the chunk has that page. It
     * detects the end of the chunk by counting values, because old writers record too small a size for the chunk.
     */
    private boolean findPage(int page) throws IOException {
        while (pages.size() <= page && valuesAfterKnownPages > 0) {
            long offset = nextHeaderOffset;
            int firstRow = pages.isEmpty() ? 0 : pages.get(pages.size() - 1).endRow();
            boolean repeated = column.getMaxRepetitionLevel() > 0;
            in.seek(offset, repeated || rows.contains(group.start() + firstRow) ? readAheadLimit(offset) : offset);
            PageHeader header = Util.readPageHeader(in);
            nextHeaderOffset = in.position() + header.getCompressed_page_size();
            int values = StoredPage.values(header);
            if (values > 0) {
                StoredPage.Rows counted =
                        repeated ? new StoredPage(header, in, codec).rows(column) : new StoredPage.Rows(values, false);
                pages.add(new Page(
                        offset, nextHeaderOffset, firstRow, firstRow + counted.started(), counted.continues()));
                valuesAfterKnownPages -= values;
            }
        }
        return page < pages.size();
    }
}
