package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.jspecify.annotations.Nullable;

/** Hands one column's pages to the decoder, and can look at them first to tell how large the next rows are. */
public final class SizedPages implements PageReader {
    /** The decoder keeps an object for each entry of a dictionary of byte arrays. */
    private static final int ENTRY_BYTES = 48;
    /** About what the decoder and the page index take for one column. */
    private static final int COLUMN_BYTES = 4 << 10;

    private final ColumnDescriptor column;
    private final FileBytes file;
    /** The page that the decoder has, if it has one, and then those that it will ask for. */
    private final Deque<PageSize> held = new ArrayDeque<>(2);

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

    /** Forgets the pages so far. Those of {@code next} are of the row group that starts at {@code start}. */
    void restart(PageSource next, int start) {
        for (; !held.isEmpty(); held.remove()) {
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
            entryLengths = page != null && PageSize.isByteArray(column) ? lengthsIn(page) : new int[0];
            longestEntry = Arrays.stream(entryLengths).max().orElse(0);
        }
        return page;
    }

    @Override
    public @Nullable DataPage readPage() {
        if (decoding) {
            held.remove();
            source().release();
        }
        decoding = !held.isEmpty() || load();
        if (!decoding) {
            return null;
        }
        bytesAhead -= held.element().storedBytes();
        return held.element().page();
    }

    boolean varies() {
        return PageSize.varies(column);
    }

    /** Loads the pages up to that of a chosen row, and returns the first row that lies beyond the loaded ones. */
    int loadThrough(int row) {
        if (held.isEmpty()) {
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

    /** At least the decoded bytes of any {@code count} of the loaded rows {@code [from, to)}. */
    long bytes(int from, int to, int count) {
        long all = 0;
        long widest = 0;
        for (PageSize page : held) {
            long bytes = page.bytes(from, to);
            all += bytes;
            widest = Math.max(widest, bytes == 0 ? 0 : page.widestRow());
        }
        return widest > all / count ? all : widest * count;
    }

    /** Makes {@link #bytes} exact for runs of the loaded rows. */
    void measure() {
        try {
            for (PageSize page : held) {
                page.measure();
            }
        } catch (IOException | RuntimeException e) {
            throw damaged(e);
        }
    }

    /** About how much heap the column takes, apart from its vectors. A page is often held in two encodings or beside a spare buffer. */
    long heldBytes() {
        long bytes =
                COLUMN_BYTES + (source == null ? 0 : source.fetchedBytes()) + (long) ENTRY_BYTES * entryLengths.length;
        for (PageSize page : held) {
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
        held.add(size);
        loadedEnd = size.endRow();
        bytesAhead += size.storedBytes();
        return true;
    }

    private int[] lengthsIn(DictionaryPage page) {
        try {
            ByteBufferInputStream in = page.getBytes().toInputStream();
            int[] lengths = new int[Math.min(page.getDictionarySize(), in.available())];
            for (int id = 0; id < lengths.length; id++) {
                lengths[id] = PageSize.skipByteArray(in);
            }
            return lengths;
        } catch (IOException | RuntimeException e) {
            throw damaged(e);
        }
    }

    private VarveException damaged(Exception cause) {
        return file.corrupt(
                "a page of " + String.join(".", column.getPath()) + " cannot be decoded (" + cause.getMessage() + ")",
                cause);
    }
}
