package dev.varve.internal.data;

/** Counts the bytes, pages, overlays and rows that the readers of one task have processed. */
public final class ReadCounts {
    private long pagesRead;
    private long pagesSkipped;
    private long overlaysMerged;
    private long rowsDecoded;
    private long fetches;
    private long bytesFetched;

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
