package dev.varve.internal.data.parquet;

/** Writes arrays of integers in Parquet's encodings {@code RLE} and {@code DELTA_BINARY_PACKED}. */
final class NumberEncodings {
    /** Numbers are bit-packed in groups of this many. A run that is shorter is not worth a header. */
    private static final int GROUP = 8;

    /** A reader unpacks all the groups of one header at once. The header of this many takes one byte. */
    private static final int MAX_PACKED = 63 * GROUP;

    private static final int MINI_BLOCK = 32;
    private static final int MINI_BLOCKS = 4;
    private static final int BLOCK = MINI_BLOCKS * MINI_BLOCK;

    private NumberEncodings() {}

    /** How many bits a number takes, if it is unsigned. */
    static int bitsOf(long number) {
        return Long.SIZE - Long.numberOfLeadingZeros(number);
    }

    /** Writes runs of equal numbers, and packs the numbers between them. */
    static void writeRuns(long[] values, int count, int bits, PageBytes out) {
        int packedFrom = 0;
        for (int at = 0; at + GROUP <= count; ) {
            int end = at + 1;
            while (end < count && values[end] == values[at]) {
                end++;
            }
            if (end - at >= GROUP) {
                writePacked(values, packedFrom, at, bits, out);
                writeRun(values[at], end - at, bits, out);
                packedFrom = end;
            }
            at = Math.max(end, at + GROUP);
        }
        writePacked(values, packedFrom, count, bits, out);
    }

    static void writeRun(long value, int count, int bits, PageBytes out) {
        out.addVarint((long) count << 1);
        out.add(value, (bits + Byte.SIZE - 1) / Byte.SIZE);
    }

    /**
     * Writes the differences between numbers, and overwrites the numbers as it does so.
     *
     * @param areInts whether the numbers have 32 bits, so that their differences wrap around at 32 bits too
     */
    static void writeDeltas(long[] values, int count, boolean areInts, PageBytes out) {
        out.addVarint(BLOCK);
        out.addVarint(MINI_BLOCKS);
        out.addVarint(count);
        long previous = count == 0 ? 0 : values[0];
        out.addVarint(zigzag(previous));
        int unusedBits = areInts ? Integer.SIZE : 0;
        for (int from = 1; from < count; from += BLOCK) {
            int to = Math.min(count, from + BLOCK);
            long least = Long.MAX_VALUE;
            for (int i = from; i < to; i++) {
                long delta = ((values[i] - previous) << unusedBits) >> unusedBits;
                previous = values[i];
                values[i] = delta;
                least = Math.min(least, delta);
            }
            writeBlock(values, from, to, least, out);
        }
    }

    private static void writeBlock(long[] deltas, int from, int to, long least, PageBytes out) {
        out.addVarint(zigzag(least));
        int widths = out.size();
        out.add(0, MINI_BLOCKS);
        for (int start = from; start < to; start += MINI_BLOCK) {
            int end = Math.min(to, start + MINI_BLOCK);
            long usedBits = 0;
            for (int i = start; i < end; i++) {
                deltas[i] -= least;
                usedBits |= deltas[i];
            }
            out.array()[widths++] = (byte) bitsOf(usedBits);
            out.addPacked(deltas, start, end, bitsOf(usedBits), MINI_BLOCK);
        }
    }

    private static void writePacked(long[] values, int from, int to, int bits, PageBytes out) {
        for (int start = from; start < to; start += MAX_PACKED) {
            int end = Math.min(to, start + MAX_PACKED);
            int groups = (end - start + GROUP - 1) / GROUP;
            out.addVarint(((long) groups << 1) | 1);
            out.addPacked(values, start, end, bits, groups * GROUP);
        }
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> (Long.SIZE - 1));
    }
}
