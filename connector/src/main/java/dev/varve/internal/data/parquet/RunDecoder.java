package dev.varve.internal.data.parquet;

import java.util.Arrays;

/** Reads levels or dictionary ids, which Parquet stores as runs: each either repeats one number or packs several into bits. */
final class RunDecoder {
    private final PageCursor page;
    private final int bits;
    private int leftInRun;
    private boolean packed;
    private int repeated;
    /** In a packed run, where the next number begins, counted in bits from the start of the page's array. */
    private long nextBit;

    /** Each number has this many bits, at most 32. */
    RunDecoder(PageCursor page, int bits) {
        this.page = page;
        this.bits = bits;
    }

    void read(long[] target, int count) {
        for (int done = 0; done < count; ) {
            int taken = take(count - done);
            if (packed) {
                unpack(target, done, done + taken);
            } else {
                Arrays.fill(target, done, done + taken, repeated);
            }
            done += taken;
        }
    }

    void skip(int count) {
        for (int left = count; left > 0; ) {
            int taken = take(left);
            nextBit += (long) taken * bits;
            left -= taken;
        }
    }

    /** Skips numbers of one bit, and returns how many of them are 1. */
    int skipCountingOnes(int count) {
        int ones = 0;
        for (int left = count; left > 0; ) {
            int taken = take(left);
            ones += packed ? countOnes(taken) : taken * repeated;
            left -= taken;
        }
        return ones;
    }

    /** Skips the next numbers if one run says that all of them are 1, and returns whether it did. */
    boolean skipIfOnes(int count) {
        startRunIfNeeded();
        boolean ones = !packed && repeated == 1 && leftInRun >= count;
        leftInRun -= ones ? count : 0;
        return ones;
    }

    /** Takes numbers from one run, and returns how many. */
    private int take(int most) {
        startRunIfNeeded();
        int taken = Math.min(most, leftInRun);
        leftInRun -= taken;
        return taken;
    }

    private void startRunIfNeeded() {
        while (leftInRun == 0) {
            long header = page.readVarint();
            int length = Math.toIntExact(header >>> 1);
            packed = (header & 1) == 1;
            if (packed) {
                leftInRun = Math.multiplyExact(length, Byte.SIZE);
                nextBit = (long) page.take(length * bits) * Byte.SIZE;
            } else {
                leftInRun = length;
                repeated = page.readInt((bits + Byte.SIZE - 1) / Byte.SIZE);
            }
        }
    }

    private void unpack(long[] target, int from, int to) {
        byte[] bytes = page.bytes();
        long mask = (1L << bits) - 1;
        long bit = nextBit;
        for (int i = from; i < to; i++, bit += bits) {
            target[i] = (PageCursor.longAt(bytes, (int) (bit >>> 3)) >>> (bit & 7)) & mask;
        }
        nextBit = bit;
    }

    private int countOnes(int count) {
        int ones = 0;
        for (int left = count; left > 0; left -= Integer.SIZE) {
            int length = Math.min(left, Integer.SIZE);
            long word = PageCursor.longAt(page.bytes(), (int) (nextBit >>> 3)) >>> (nextBit & 7);
            ones += Long.bitCount(word & ((1L << length) - 1));
            nextBit += length;
        }
        return ones;
    }
}
