package dev.varve.internal.data.imported;

import com.github.luben.zstd.ZstdException;
import dev.varve.internal.data.parquet.PageCodec;
import dev.varve.internal.data.parquet.PageSource;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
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
 * The pages of one column chunk that hold selected rows. Where the file has no offset index, pages are found by walking
 * their headers, only as far as rows are asked for.
 */
final class ImportedPages implements PageSource {
    /** A data page in which the rows {@code [firstRow, endRow)} of the row group start. */
    private record Page(long offset, long end, int firstRow, int endRow, boolean continues) {}

    private final ImportedFooter footer;
    private final ImportedFooter.Group group;
    private final ColumnDescriptor column;
    private final ColumnChunkMetaData chunk;
    private final PageCodec codec;
    private final ReadAheadStream in;
    private final int readAheadBytes;
    private final List<Page> pages = new ArrayList<>();
    private final BitSet read = new BitSet();
    private @Nullable DictionaryPage dictionary;
    private long unwalkedOffset;
    private long unwalkedValues;
    private RoaringBitmap rows = new RoaringBitmap();
    private int next;
    private boolean wanted;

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
        unwalkedOffset = chunk.getStartingPos();
        unwalkedValues = chunk.getValueCount();
        footer.offsetIndex(chunk).ifPresent(this::list);
    }

    /** Chooses some rows of the row group, by their positions in the file. */
    void select(RoaringBitmap chosen) {
        rows = chosen;
        next = 0;
    }

    int pagesRead() {
        return read.cardinality();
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
                                ? reach(chunk.getStartingPos())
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
            for (; exists(next); next++) {
                Page page = pages.get(next);
                if (!page.continues()) {
                    if (group.start() + page.firstRow() > rows.last()) {
                        break;
                    }
                    wanted = holdsChosen(page.firstRow(), endOfRun(next));
                }
                if (wanted) {
                    in.seek(page.offset(), fetchEnd(next));
                    read.set(next++);
                    return new StoredPage(Util.readPageHeader(in), in, codec)
                            .data(column, page.firstRow(), page.endRow() - page.firstRow());
                }
            }
            return null;
        } catch (IOException | ZstdException e) {
            throw footer.bytes().damagedPage(chunk, e);
        }
    }

    private void list(OffsetIndex index) {
        for (int page = 0; page < index.getPageCount(); page++) {
            pages.add(new Page(
                    index.getOffset(page),
                    index.getOffset(page) + index.getCompressedPageSize(page),
                    (int) index.getFirstRowIndex(page),
                    (int) index.getLastRowIndex(page, group.end() - group.start()) + 1,
                    false));
        }
        unwalkedValues = 0;
    }

    /** The decoder can only start where a row does, so pages that share a row are read or skipped together. */
    private int endOfRun(int first) throws IOException {
        int last = first;
        while (column.getMaxRepetitionLevel() > 0
                && exists(last + 1)
                && pages.get(last + 1).continues()) {
            last++;
        }
        return pages.get(last).endRow();
    }

    private boolean holdsChosen(int firstRow, int endRow) {
        return rows.intersects((long) group.start() + firstRow, (long) group.start() + endRow);
    }

    /** How far to fetch for a page: through the wanted pages that follow it, or where they may be. */
    private long fetchEnd(int first) {
        long reach = reach(pages.get(first).offset());
        int last = first;
        while (last + 1 < pages.size()
                && pages.get(last + 1).end() <= reach
                && holdsChosen(
                        pages.get(last + 1).firstRow(), pages.get(last + 1).endRow())) {
            last++;
        }
        return last + 1 == pages.size() && group.start() + pages.get(last).endRow() <= rows.last()
                ? reach
                : pages.get(last).end();
    }

    private long reach(long offset) {
        return Math.min(offset + readAheadBytes, chunk.getStartingPos() + chunk.getTotalSize());
    }

    /** Old writers understate a chunk's size, so the walk ends by the count of values. */
    private boolean exists(int page) throws IOException {
        while (pages.size() <= page && unwalkedValues > 0) {
            long offset = unwalkedOffset;
            int firstRow = pages.isEmpty() ? 0 : pages.get(pages.size() - 1).endRow();
            boolean repeated = column.getMaxRepetitionLevel() > 0;
            in.seek(offset, repeated || rows.contains(group.start() + firstRow) ? reach(offset) : offset);
            PageHeader header = Util.readPageHeader(in);
            unwalkedOffset = in.position() + header.getCompressed_page_size();
            int values = StoredPage.values(header);
            if (values > 0) {
                StoredPage.Rows counted =
                        repeated ? new StoredPage(header, in, codec).rows(column) : new StoredPage.Rows(values, false);
                pages.add(new Page(offset, unwalkedOffset, firstRow, firstRow + counted.begun(), counted.continues()));
                unwalkedValues -= values;
            }
        }
        return page < pages.size();
    }
}
