package dev.varve.internal.data;

/** Counts the bytes, pages, overlays and rows that the readers of one task have processed. */
public final class ReadCounts {
    private long pagesRead;
    private long pagesSkipped;
    private long overlaysMerged;
    private long rowsDecoded;
    private long fetches;
    private long bytesFetched;
    private long searchSegmentsRead;
    private long rowsSkippedBySearch;

    public long pagesRead() {
        return pagesRead;
    }

    public long pagesSkipped() {
        return pagesSkipped;
    }

    public long overlaysMerged() {
        return overlaysMerged;
    }

    public long rowsDecoded() {
        return rowsDecoded;
    }

    public long fetches() {
        return fetches;
    }

    public long bytesFetched() {
        return bytesFetched;
    }

    public long searchSegmentsRead() {
        return searchSegmentsRead;
    }

    public long rowsSkippedBySearch() {
        return rowsSkippedBySearch;
    }

    public void addSearchSegments(int count) {
        searchSegmentsRead += count;
    }

    public void addRowsSkippedBySearch(int count) {
        rowsSkippedBySearch += count;
    }

    public void addFetch(long bytes) {
        fetches++;
        bytesFetched += bytes;
    }

    public void addPages(long read, long skipped) {
        pagesRead += read;
        pagesSkipped += skipped;
    }

    public void addOverlays(int count) {
        overlaysMerged += count;
    }

    public void addRows(int count) {
        rowsDecoded += count;
    }
}
