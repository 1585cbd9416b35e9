package dev.varve.internal.metadata.codec;

import java.util.Arrays;
import java.util.Random;

/** Damages bytes at random, repeatably for a given seed. */
public final class Mutations {
    private Mutations() {}

    /** A copy that differs: a flipped bit, a changed run, a cut, or extra bytes. */
    public static byte[] of(byte[] bytes, Random random) {
        byte[] copy = bytes.clone();
        int at = random.nextInt(bytes.length);
        switch (random.nextInt(5)) {
            case 0 -> copy = Arrays.copyOf(bytes, at);
            case 1 -> copy = Arrays.copyOf(bytes, bytes.length + 1 + random.nextInt(8));
            case 2 -> Arrays.fill(copy, at, Math.min(copy.length, at + 4), (byte) ~copy[at]);
            default -> copy[at] ^= (byte) (1 << random.nextInt(8));
        }
        return copy;
    }
}
