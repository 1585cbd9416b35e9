package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.jspecify.annotations.Nullable;

/**
 * Passes one column's pages to the decoder. It can load pages before the decoder asks for them, to estimate the decoded
 * size of the next rows.
 */
public final class SizedPages implements PageReader {
    /** The heap of the object that the decoder keeps for each entry of a dictionary of byte arrays. */
    private static final int ENTRY_BYTES = 48;
    /** The approximate heap that the decoder and the page index take for one column. */
    private static final int COLUMN_BYTES = 4 << 10;

    private final ColumnDescriptor column;
    private final FileBytes file;
    /** The page that is being decoded, if there is one, followed by the pages that were loaded ahead. */
    private final Deque<PageSize> loadedPages = new ArrayDeque<>(2);

    private @Nullable PageSource source;
    private boolean decoding;
    private int groupStart;
    private int loadedEnd;
    private long bytesAhead;
    private @Nullable DictionaryPage dictionary;
    private int[] entryLengths = new int[0];
    private int longestEntry;

    SizedPages(ColumnDescriptor column, FileBytes file) {
        this.column = column;
        this.file = file;
    }

    /**
     * Releases all loaded pages and switches to the source {@code next}, whose row group begins at the row
     * {@code start}.
     */
    void restart(PageSource next, int start) {
        for (; !loadedPages.isEmpty(); loadedPages.remove()) {
            source().release();
        }
        source = next;
        decoding = false;
        groupStart = start;
        loadedEnd = start;
        bytesAhead = 0;
    }

    @Override
    public long getTotalValueCount() {
        return source().getTotalValueCount();
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public @Nullable DictionaryPage readDictionaryPage() {
        DictionaryPage page = source().readDictionaryPage();
        if (page != dictionary) {
            dictionary = page;
            entryLengths = page != null && PageSize.isByteArray(column) ? readEntryLengths(page) : new int[0];
            longestEntry = Arrays.stream(entryLengths).max().orElse(0);
        }
        return page;
    }

    @Override
    public @Nullable DataPage readPage() {
        if (decoding) {
            loadedPages.remove();
            source().release();
        }
        decoding = !loadedPages.isEmpty() || load();
        if (!decoding) {
            return null;
        }
        bytesAhead -= loadedPages.element().storedBytes();
        return loadedPages.element().page();
    }

    boolean hasVariableSize() {
        return PageSize.hasVariableSize(column);
    }

    /** Loads pages up to the one that holds a selected row, and returns the first row after the loaded pages. */
    int loadThrough(int row) {
        if (loadedPages.isEmpty()) {
            readDictionaryPage();
        }
        while (loadedEnd <= row) {
            if (!load()) {
                // The file lacks pages, which the decoder will report.
                return Integer.MAX_VALUE;
            }
        }
        return loadedEnd;
    }

    /** The size of the pages that are loaded and that the decoder has not asked for yet. */
    long bytesAhead() {
        return bytesAhead;
    }

    /** An upper bound on the decoded size of any {@code count} loaded rows in the range {@code [from, to)}. */
    long bytes(int from, int to, int count) {
        long all = 0;
        long maxRow = 0;
        for (PageSize page : loadedPages) {
            long bytes = page.bytes(from, to);
            all += bytes;
            maxRow = Math.max(maxRow, bytes == 0 ? 0 : page.maxRowBytes());
        }
        return maxRow > all / count ? all : maxRow * count;
    }

    /** Measures the loaded pages, which makes {@link #bytes} exact for consecutive rows. */
    void measure() {
        try {
            for (PageSize page : loadedPages) {
                page.measure();
            }
        } catch (IOException | RuntimeException e) {
            throw damaged(e);
        }
    }

    /**
     * The approximate heap that the column takes, not counting its vectors. Each page counts twice, because it is often
     * held in two encodings or next to a spare buffer.
     */
    long heldBytes() {
        long bytes =
                COLUMN_BYTES + (source == null ? 0 : source.fetchedBytes()) + (long) ENTRY_BYTES * entryLengths.length;
        for (PageSize page : loadedPages) {
            bytes += 2L * page.storedBytes();
        }
        return bytes + (dictionary == null ? 0 : 2L * dictionary.getUncompressedSize());
    }

    private PageSource source() {
        return requireNonNull(source);
    }

    private boolean load() {
        DataPage page = source().readPage();
        if (page == null) {
            return false;
        }
        PageSize size = new PageSize(column, page, groupStart, entryLengths, longestEntry);
        loadedPages.add(size);
        loadedEnd = size.endRow();
        bytesAhead += size.storedBytes();
        return true;
    }

    private int[] readEntryLengths(DictionaryPage page) {
        try {
            ByteBufferInputStream in = page.getBytes().toInputStream();
            ByteBuffer entries = in.slice(in.available()).order(ByteOrder.LITTLE_ENDIAN);
            int[] lengths = new int[Math.min(page.getDictionarySize(), entries.remaining())];
            for (int id = 0; id < lengths.length; id++) {
                lengths[id] = entries.getInt();
                entries.position(entries.position() + lengths[id]);
            }
            return lengths;
        } catch (IOException | RuntimeException e) {
            throw damaged(e);
        }
    }

    VarveException damaged(Exception cause) {
        return file.corrupt(
                "a page of " + String.join(".", column.getPath()) + " cannot be decoded (" + cause.getMessage() + ")",
                cause);
    }
}
