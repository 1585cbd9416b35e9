package dev.varve.internal.spark.streaming;

/** What the rate limits of a stream leave for the rest of one micro-batch. */
final class BatchBudget {
    private final long maxFiles;
    private final long maxBytes;
    private double files;
    private double bytes;

    BatchBudget(long maxFiles, long maxBytes) {
        this.maxFiles = maxFiles;
        this.maxBytes = maxBytes;
    }

    static BatchBudget unlimited() {
        return new BatchBudget(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    boolean isUnspent() {
        return files == 0;
    }

    /** A batch may hold one fragment of any size. A part of a fragment counts as that fraction of a file. */
    boolean allows(double moreFiles, double moreBytes) {
        return files + moreFiles <= 1 || (files + moreFiles <= maxFiles && bytes + moreBytes <= maxBytes);
    }

    void spend(double moreFiles, double moreBytes) {
        files += moreFiles;
        bytes += moreBytes;
    }
}
