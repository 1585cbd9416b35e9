package dev.varve.internal.variants;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/** The metadata of a variant: a dictionary of the keys of all its objects. One instance serves many variants. */
public final class VariantKeys {
    private static final int VERSION = 1;

    private byte[] bytes = {};
    private int width;
    private int count;
    private int text;

    /** The metadata of a variant that has no object. */
    public static byte[] empty() {
        return new byte[] {VERSION, 0, 0};
    }

    public VariantKeys open(byte[] metadata) {
        if ((metadata[0] & 0x0F) != VERSION) {
            throw new IllegalArgumentException("the variant has an unknown version");
        }
        bytes = metadata;
        width = ((metadata[0] >> 6) & 3) + 1;
        count = VariantBytes.unsigned(metadata, 1, width);
        text = 1 + (count + 2) * width;
        return this;
    }

    public String name(int id) {
        return new String(bytes, start(id), end(id) - start(id), UTF_8);
    }

    /** Compares a key of the dictionary with another key, as unsigned bytes. */
    public int compare(int id, byte[] key) {
        return Arrays.compareUnsigned(bytes, start(id), end(id), key, 0, key.length);
    }

    /** Whether one key comes before another, in the order of the specification or in that of Java's strings. */
    public boolean ascend(int id, int nextId) {
        return Arrays.compareUnsigned(bytes, start(id), end(id), bytes, start(nextId), end(nextId)) < 0
                || name(id).compareTo(name(nextId)) < 0;
    }

    /** The id of a key that the dictionary must have. The search starts at {@code likelyId}. */
    public int idOf(byte[] key, int likelyId) {
        for (int i = 0; i < count; i++) {
            int id = (likelyId + i) % count;
            if (Arrays.equals(bytes, start(id), end(id), key, 0, key.length)) {
                return id;
            }
        }
        throw new IllegalArgumentException("the variant's metadata lacks a key");
    }

    private int start(int id) {
        return text + VariantBytes.unsigned(bytes, 1 + (Objects.checkIndex(id, count) + 1) * width, width);
    }

    private int end(int id) {
        return text + VariantBytes.unsigned(bytes, 1 + (id + 2) * width, width);
    }
}
