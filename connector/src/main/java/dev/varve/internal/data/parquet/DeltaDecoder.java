package dev.varve.internal.data.parquet;

/**
 * Reads the integers of a page in the encoding {@code DELTA_BINARY_PACKED}. If the column has 32 bits, only the low half of each
 * result counts.
 */
final class DeltaDecoder {
    private final PageCursor page;
    private final int miniBlocks;
    private final int perMiniBlock;
    private final int count;
    private long last;
    /** Whether the first value, which is in the header, has been read. */
    private boolean started;

    private long minDelta;
    private int miniBlocksLeft;
    private int nextWidthOffset;
    private int bits;
    private int leftInMiniBlock;
    /** Where the next delta begins, counted in bits from the start of the page's array. */
    private long nextBit;

    DeltaDecoder(PageCursor page) {
        this.page = page;
        int perBlock = Math.toIntExact(page.readVarint());
        miniBlocks = Math.toIntExact(page.readVarint());
        perMiniBlock = perBlock / miniBlocks;
        count = Math.toIntExact(page.readVarint());
        last = page.readZigzag();
    }

    /** The number of values in the whole page. */
    int count() {
        return count;
    }

    void read(long[] target, int values) {
        int done = 0;
        if (!started && values > 0) {
            started = true;
            target[done++] = last;
        }
        while (done < values) {
            if (leftInMiniBlock == 0) {
                startMiniBlock();
            }
            int taken = Math.min(values - done, leftInMiniBlock);
            unpack(target, done, done + taken);
            leftInMiniBlock -= taken;
            done += taken;
        }
    }

    /** Each value depends on the one before, so the skipped ones are decoded too, into {@code scratch}. */
    void skip(int values, long[] scratch) {
        for (int left = values; left > 0; left -= scratch.length) {
            read(scratch, Math.min(left, scratch.length));
        }
    }

    private void startMiniBlock() {
        if (miniBlocksLeft == 0) {
            minDelta = page.readZigzag();
            nextWidthOffset = page.take(miniBlocks);
            miniBlocksLeft = miniBlocks;
        }
        miniBlocksLeft--;
        bits = page.bytes()[nextWidthOffset++];
        leftInMiniBlock = perMiniBlock;
        nextBit = (long) page.take(bits * perMiniBlock / Byte.SIZE) * Byte.SIZE;
    }

    private void unpack(long[] target, int from, int to) {
        byte[] bytes = page.bytes();
        long mask = bits == Long.SIZE ? -1 : (1L << bits) - 1;
        boolean maySpanNineBytes = bits > Long.SIZE - Byte.SIZE;
        long value = last;
        long bit = nextBit;
        for (int i = from; i < to; i++, bit += bits) {
            int offset = (int) (bit >>> 3);
            long word = PageCursor.longAt(bytes, offset) >>> (bit & 7);
            if (maySpanNineBytes && (bit & 7) > 0) {
                word |= (long) bytes[offset + Long.BYTES] << (Long.SIZE - (bit & 7));
            }
            value += minDelta + (word & mask);
            target[i] = value;
        }
        last = value;
        nextBit = bit;
    }
}
