package dev.varve.internal.data.parquet;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.roaringbitmap.RoaringBitmap;

/** Finds the pages of a column chunk that hold some rows, by its offset index. The row group is {@code [start, end)}. */
public final class PageRanges {
    private PageRanges() {}

    static IntStream pagesHolding(OffsetIndex index, RoaringBitmap rows, int start, int end) {
        return IntStream.range(0, index.getPageCount())
                .filter(page -> rows.intersects(
                        start + index.getFirstRowIndex(page), start + index.getLastRowIndex(page, end - start) + 1));
    }

    /** Where the chunk's dictionary and those pages are. */
    public static List<Prefetcher.Range> of(
            FileBytes file, ColumnChunkMetaData chunk, OffsetIndex index, RoaringBitmap rows, int start, int end) {
        List<Prefetcher.Range> ranges = new ArrayList<>(List.of(dictionary(file, chunk, index)));
        pagesHolding(index, rows, start, end)
                .forEach(page -> ranges.add(file.range(index.getOffset(page), index.getCompressedPageSize(page))));
        return ranges;
    }

    /** The range is empty if the chunk has no dictionary. */
    static Prefetcher.Range dictionary(FileBytes file, ColumnChunkMetaData chunk, OffsetIndex index) {
        return file.range(chunk.getStartingPos(), Math.max(0, index.getOffset(0) - chunk.getStartingPos()));
    }
}
