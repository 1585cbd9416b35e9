package dev.varve.internal.variants;

import java.util.Arrays;

/** Encodes variant values, one after another. It chooses the shortest form of each, as Spark does. */
public final class VariantBuffer {
    private static final int INITIAL_BYTES = 64;
    private static final int MAX_KEPT_BYTES = 1 << 20;
    private static final int MAX_SHORT_STRING = 63;
    private static final int MAX_SMALL_COUNT = 255;

    private byte[] bytes = new byte[INITIAL_BYTES];
    private int size;

    /** An array whose first {@link #size} bytes are the content. */
    public byte[] bytes() {
        return bytes;
    }

    public int size() {
        return size;
    }

    public void clear() {
        size = 0;
        if (bytes.length > MAX_KEPT_BYTES) {
            bytes = new byte[INITIAL_BYTES];
        }
    }

    /** Appends the encoded value that starts at {@code at}. */
    public void copy(byte[] value, int at) {
        appendBytes(value, at, VariantBytes.size(value, at));
    }

    public void append(VariantScalar scalar) {
        long number = scalar.number();
        switch (scalar.kind()) {
            case BOOLEAN -> appendPrimitive(number != 0 ? VariantBytes.TRUE : VariantBytes.FALSE, 0, 0);
            case LONG -> {
                int doublings =
                        number == (byte) number ? 0 : number == (short) number ? 1 : number == (int) number ? 2 : 3;
                appendPrimitive(VariantBytes.INT8 + doublings, number, 1 << doublings);
            }
            case FLOAT -> appendPrimitive(VariantBytes.FLOAT, number, Float.BYTES);
            case DOUBLE -> appendPrimitive(VariantBytes.DOUBLE, number, Double.BYTES);
            case DATE -> appendPrimitive(VariantBytes.DATE, number, Integer.BYTES);
            case TIMESTAMP -> appendPrimitive(VariantBytes.TIMESTAMP, number, Long.BYTES);
            case TIMESTAMP_NTZ -> appendPrimitive(VariantBytes.TIMESTAMP_NTZ, number, Long.BYTES);
            case DECIMAL -> {
                boolean small = scalar.scale() <= VariantScalar.DECIMAL4_DIGITS
                        && VariantScalar.fits(number, VariantScalar.DECIMAL4_DIGITS);
                appendPrimitive(small ? VariantBytes.DECIMAL4 : VariantBytes.DECIMAL8, scalar.scale(), 1);
                appendNumber(number, small ? Integer.BYTES : Long.BYTES);
            }
            case STRING -> {
                if (scalar.length() <= MAX_SHORT_STRING) {
                    appendNumber((scalar.length() << 2) | VariantBytes.SHORT_STRING, 1);
                } else {
                    appendPrimitive(VariantBytes.STRING, scalar.length(), Integer.BYTES);
                }
                appendBytes(scalar.bytes(), scalar.start(), scalar.length());
            }
            case BINARY -> {
                appendPrimitive(VariantBytes.BINARY, scalar.length(), Integer.BYTES);
                appendBytes(scalar.bytes(), scalar.start(), scalar.length());
            }
            default -> throw new IllegalStateException("No typed column holds a " + scalar.kind());
        }
    }

    /**
     * Makes an object of the values that were appended since the size was {@code start}.
     *
     * @param keyIds the key of each field, in the order of the keys
     * @param starts for each field, the size that the buffer had before its value was appended
     */
    public void endObject(int start, int[] keyIds, int[] starts, int count) {
        int dataBytes = size - start;
        int greatestId = 0;
        for (int i = 0; i < count; i++) {
            greatestId = Math.max(greatestId, keyIds[i]);
        }
        boolean large = count > MAX_SMALL_COUNT;
        int countWidth = large ? Integer.BYTES : 1;
        int idWidth = widthOf(greatestId);
        int offsetWidth = widthOf(dataBytes);
        int headerBytes = 1 + countWidth + count * idWidth + (count + 1) * offsetWidth;
        reserve(headerBytes);
        System.arraycopy(bytes, start, bytes, start + headerBytes, dataBytes);
        size = start;
        appendNumber((large ? 1 << 6 : 0) | ((idWidth - 1) << 4) | ((offsetWidth - 1) << 2) | VariantBytes.OBJECT, 1);
        appendNumber(count, countWidth);
        for (int i = 0; i < count; i++) {
            appendNumber(keyIds[i], idWidth);
        }
        for (int i = 0; i < count; i++) {
            appendNumber(starts[i] - start, offsetWidth);
        }
        appendNumber(dataBytes, offsetWidth);
        size += dataBytes;
    }

    private static int widthOf(int number) {
        return Math.max(1, Integer.BYTES - Integer.numberOfLeadingZeros(number) / Byte.SIZE);
    }

    private void appendPrimitive(int type, long number, int width) {
        appendNumber((type << 2) | VariantBytes.PRIMITIVE, 1);
        appendNumber(number, width);
    }

    private void appendNumber(long number, int width) {
        reserve(width);
        for (int i = 0; i < width; i++) {
            bytes[size++] = (byte) (number >> (i * Byte.SIZE));
        }
    }

    private void appendBytes(byte[] source, int from, int count) {
        reserve(count);
        System.arraycopy(source, from, bytes, size, count);
        size += count;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), 2 * bytes.length));
        }
    }
}
