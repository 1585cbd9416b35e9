package dev.varve.internal.spark.streaming;

/** Counts the files and bytes of one micro-batch against the stream's rate limits. */
final class MicroBatchLimits {
    private final long maxFiles;
    private final long maxBytes;
    private double files;
    private double bytes;

    MicroBatchLimits(long maxFiles, long maxBytes) {
        this.maxFiles = maxFiles;
        this.maxBytes = maxBytes;
    }

    static MicroBatchLimits unlimited() {
        return new MicroBatchLimits(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    boolean isUnspent() {
        return files == 0;
    }

    /**
     * Whether the batch has room for more. A part of a fragment counts as that fraction of a file. One fragment is
     * always allowed, whatever its size, so that the stream cannot get stuck.
     */
    boolean allows(double moreFiles, double moreBytes) {
        return files + moreFiles <= 1 || (files + moreFiles <= maxFiles && bytes + moreBytes <= maxBytes);
    }

    void spend(double moreFiles, double moreBytes) {
        files += moreFiles;
        bytes += moreBytes;
    }
}
