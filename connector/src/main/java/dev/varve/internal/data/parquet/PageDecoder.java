package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.spark.catalyst.VectorizedDecoder;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.PrimitiveIterator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Feeds the pages that hold selected rows to Spark's decoder. It serves Varve's files and imported files alike. */
public final class PageDecoder {
    private final VectorizedDecoder decoder;
    private final FileBytes file;
    private final Map<ColumnDescriptor, SizedPages> pages = new LinkedHashMap<>();

    /** {@code columns} are the Parquet columns that the decoder will ask for. */
    public PageDecoder(VectorizedDecoder decoder, Collection<ColumnDescriptor> columns, FileBytes file) {
        this.decoder = decoder;
        this.file = file;
        columns.forEach(column -> pages.put(column, new SizedPages(column, file)));
    }

    /**
     * Starts on some rows of one row group. All rows selected before must have been decoded.
     *
     * @param sources for each column, the pages that hold the rows
     * @param aligned whether the rows are consecutive and the first one starts a page in every column, so that the
     *     decoder has no row to skip
     */
    public void select(
            RoaringBitmap rows, int groupStart, Map<ColumnDescriptor, ? extends PageSource> sources, boolean aligned) {
        pages.forEach((column, sized) -> sized.restart(requireNonNull(sources.get(column)), groupStart));
        decoder.feed(new PageReadStore() {
            @Override
            public PageReader getPageReader(ColumnDescriptor column) {
                return requireNonNull(pages.get(column));
            }

            @Override
            public long getRowCount() {
                return rows.getCardinality();
            }

            @Override
            public Optional<PrimitiveIterator.OfLong> getRowIndexes() {
                return aligned ? Optional.empty() : Optional.of(new RowIndexes(rows.getIntIterator(), groupStart));
            }
        });
    }

    /** Decodes the next selected rows into vectors that the next call overwrites. */
    public WritableColumnVector[] next(int rows) {
        try {
            return decoder.next(rows);
        } catch (IOException | ParquetDecodingException e) {
            throw file.corrupt("a page cannot be decoded (" + e.getMessage() + ")", e);
        }
    }

    public Collection<SizedPages> pages() {
        return pages.values();
    }

    /** Rows of a file, counted from the start of their row group. */
    private record RowIndexes(IntIterator rows, int groupStart) implements PrimitiveIterator.OfLong {
        @Override
        public boolean hasNext() {
            return rows.hasNext();
        }

        @Override
        public long nextLong() {
            return (long) rows.next() - groupStart;
        }
    }
}
