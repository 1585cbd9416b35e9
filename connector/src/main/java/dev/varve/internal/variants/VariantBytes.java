package dev.varve.internal.variants;

import java.util.Objects;

/**
 * Reads the layout of a value in Parquet's variant encoding. Like the other readers in this package, it throws an {@link
 * IndexOutOfBoundsException} or an {@link IllegalArgumentException} if the bytes are malformed.
 */
public final class VariantBytes {
    // The low two bits of a value's first byte.
    static final int PRIMITIVE = 0;
    static final int SHORT_STRING = 1;
    static final int OBJECT = 2;
    static final int ARRAY = 3;

    // The other bits of a primitive's first byte.
    static final int NULL = 0;
    static final int TRUE = 1;
    static final int FALSE = 2;
    static final int INT8 = 3;
    static final int INT16 = 4;
    static final int INT32 = 5;
    static final int INT64 = 6;
    static final int DOUBLE = 7;
    static final int DECIMAL4 = 8;
    static final int DECIMAL8 = 9;
    static final int DATE = 11;
    static final int TIMESTAMP = 12;
    static final int TIMESTAMP_NTZ = 13;
    static final int FLOAT = 14;
    static final int BINARY = 15;
    static final int STRING = 16;

    /** The bytes that follow the first one, for each type of primitive. Strings and binaries have their content besides. */
    private static final int[] PRIMITIVE_BYTES = {0, 0, 0, 1, 2, 4, 8, 8, 5, 9, 17, 4, 8, 8, 4, 4, 4, 8, 8, 8, 16};

    private VariantBytes() {}

    public static boolean isObject(byte[] bytes, int at) {
        return (bytes[at] & 3) == OBJECT;
    }

    public static boolean isArray(byte[] bytes, int at) {
        return (bytes[at] & 3) == ARRAY;
    }

    /** The length of the value that starts at {@code at}. */
    public static int size(byte[] bytes, int at) {
        int details = details(bytes, at);
        int size = switch (bytes[at] & 3) {
            case SHORT_STRING -> 1 + details;
            case PRIMITIVE ->
                1
                        + PRIMITIVE_BYTES[details]
                        + (details == STRING || details == BINARY ? unsigned(bytes, at + 1, Integer.BYTES) : 0);
            default -> new VariantMembers().open(bytes, at).end() - at;
        };
        Objects.checkFromIndexSize(at, size, bytes.length);
        return size;
    }

    /** The upper six bits of a value's first byte. */
    static int details(byte[] bytes, int at) {
        return (bytes[at] & 0xFF) >>> 2;
    }

    /** A little-endian count or offset, none of which can exceed the number of bytes or of keys. */
    static int unsigned(byte[] bytes, int at, int width) {
        if (width == 1) {
            return bytes[at] & 0xFF;
        }
        long number = signed(bytes, at, width) & ((1L << (width * Byte.SIZE)) - 1);
        return (int) Objects.checkIndex(number, Integer.MAX_VALUE / 8);
    }

    static long signed(byte[] bytes, int at, int width) {
        long number = bytes[at + width - 1];
        for (int i = width - 2; i >= 0; i--) {
            number = (number << Byte.SIZE) | (bytes[at + i] & 0xFF);
        }
        return number;
    }
}
