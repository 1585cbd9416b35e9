package dev.varve.internal.data.search;

import java.util.Arrays;

/**
 * The distinct tokens of one segment, each with the blocks that hold it. It is called for every token that is written, so
 * it keeps everything in a few arrays and creates no object for a token.
 */
final class TokenTable {
    private static final int INITIAL_TOKENS = 64;
    /** Two slots, a start, a hash and a set of blocks. */
    private static final int BYTES_PER_TOKEN = 3 * Integer.BYTES + 2 * Long.BYTES;

    /** An open-addressed hash table. A slot has the number of a token plus 1, or 0 if it is free. */
    private int[] slots = new int[2 * INITIAL_TOKENS];

    private int[] starts = new int[INITIAL_TOKENS + 1];
    private long[] hashes = new long[INITIAL_TOKENS];
    private long[] blocks = new long[INITIAL_TOKENS];
    private byte[] text = new byte[8 * INITIAL_TOKENS];
    private int size;

    /** Records that a block holds a token. A token of which only the hash is kept has the length 0. */
    void add(byte[] token, int length, long hash, int block) {
        int slot = (int) hash & (slots.length - 1);
        for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
            int known = slots[slot] - 1;
            if (hashes[known] == hash
                    && length(known) == length
                    && (length == 0 || Arrays.equals(text, starts[known], starts[known + 1], token, 0, length))) {
                blocks[known] |= 1L << block;
                return;
            }
        }
        if (starts[size] + length > text.length) {
            text = Arrays.copyOf(text, 2 * text.length + length);
        }
        System.arraycopy(token, 0, text, starts[size], length);
        starts[size + 1] = starts[size] + length;
        hashes[size] = hash;
        blocks[size] = 1L << block;
        slots[slot] = ++size;
        if (size == hashes.length) {
            grow();
        }
    }

    int size() {
        return size;
    }

    /** The heap that the tokens take. The arrays have room for up to as many again. */
    long usedBytes() {
        return starts[size] + (long) BYTES_PER_TOKEN * size;
    }

    byte[] text(int token) {
        return Arrays.copyOfRange(text, starts[token], starts[token + 1]);
    }

    int length(int token) {
        return starts[token + 1] - starts[token];
    }

    long alphabet(int token) {
        return Tokens.alphabet(text, starts[token], length(token));
    }

    long hash(int token) {
        return hashes[token];
    }

    /** One bit for each block. */
    long blocks(int token) {
        return blocks[token];
    }

    int compare(int a, int b) {
        return Arrays.compareUnsigned(text, starts[a], starts[a + 1], text, starts[b], starts[b + 1]);
    }

    private void grow() {
        starts = Arrays.copyOf(starts, 2 * size + 1);
        hashes = Arrays.copyOf(hashes, 2 * size);
        blocks = Arrays.copyOf(blocks, 2 * size);
        slots = new int[4 * size];
        for (int token = 0; token < size; token++) {
            int slot = (int) hashes[token] & (slots.length - 1);
            while (slots[slot] != 0) {
                slot = (slot + 1) & (slots.length - 1);
            }
            slots[slot] = token + 1;
        }
    }
}
