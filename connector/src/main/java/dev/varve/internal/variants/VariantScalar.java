package dev.varve.internal.variants;

import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * One value within a variant, in the form that a typed Parquet column holds. One instance serves many values.
 *
 * <p>Every integer has the kind {@code LONG}, and a JSON null has the kind {@code VOID}. A value that no typed column takes
 * has the kind {@code VARIANT}: an object, an array, a long decimal, NaN, text that is not UTF-8, or a type that Spark lacks.
 */
public final class VariantScalar {
    /** The precision of every shredded decimal. */
    public static final int DECIMAL_DIGITS = 18;

    static final int DECIMAL4_DIGITS = 9;

    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(DECIMAL_DIGITS + 1).toArray();
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final long HIGH_BITS = 0x8080808080808080L;

    private Kind kind = Kind.VOID;
    private long number;
    private int scale;
    private byte[] bytes = {};
    private int start;
    private int length;

    public static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    /** Whether an unscaled decimal has at most this many digits. */
    public static boolean fits(long unscaled, int digits) {
        return unscaled > -POWERS_OF_TEN[digits] && unscaled < POWERS_OF_TEN[digits];
    }

    /** Takes the encoded value that starts at {@code at}. */
    public VariantScalar read(byte[] value, int at) {
        int details = VariantBytes.details(value, at);
        return switch (value[at] & 3) {
            case VariantBytes.SHORT_STRING -> readText(value, at + 1, details);
            case VariantBytes.PRIMITIVE -> readPrimitive(details, value, at + 1);
            default -> set(Kind.VARIANT, 0, 0);
        };
    }

    /** Takes a value that is not text or binary. See {@link #number}. */
    public VariantScalar set(Kind newKind, long newNumber, int newScale) {
        kind = newKind;
        number = newNumber;
        scale = newScale;
        return this;
    }

    /** Takes text or a binary value, without copying it. */
    public VariantScalar set(Kind newKind, byte[] source, int from, int count) {
        start = Objects.checkFromIndexSize(from, count, source.length);
        length = count;
        bytes = source;
        return set(newKind, 0, 0);
    }

    public Kind kind() {
        return kind;
    }

    /** The type of the column that would hold the value. */
    public Type type() {
        return kind == Kind.DECIMAL ? Type.decimal(DECIMAL_DIGITS, scale) : Type.of(kind);
    }

    public boolean hasType(Type type) {
        return kind == type.kind() && scale == type.scale();
    }

    /** An integer, a time, a decimal's unscaled value, the bits of a float or a double, or 1 for true. */
    public long number() {
        return number;
    }

    public int scale() {
        return scale;
    }

    /** An array that holds the text or binary value, in {@link #length} bytes from {@link #start}. */
    public byte[] bytes() {
        return bytes;
    }

    public int start() {
        return start;
    }

    public int length() {
        return length;
    }

    private VariantScalar readPrimitive(int type, byte[] value, int at) {
        return switch (type) {
            case VariantBytes.NULL -> set(Kind.VOID, 0, 0);
            case VariantBytes.TRUE, VariantBytes.FALSE -> set(Kind.BOOLEAN, type == VariantBytes.TRUE ? 1 : 0, 0);
            case VariantBytes.INT8, VariantBytes.INT16, VariantBytes.INT32, VariantBytes.INT64 ->
                set(Kind.LONG, VariantBytes.signed(value, at, 1 << (type - VariantBytes.INT8)), 0);
            case VariantBytes.DATE -> set(Kind.DATE, VariantBytes.signed(value, at, Integer.BYTES), 0);
            case VariantBytes.TIMESTAMP -> set(Kind.TIMESTAMP, VariantBytes.signed(value, at, Long.BYTES), 0);
            case VariantBytes.TIMESTAMP_NTZ -> set(Kind.TIMESTAMP_NTZ, VariantBytes.signed(value, at, Long.BYTES), 0);
            case VariantBytes.FLOAT -> {
                int bits = (int) VariantBytes.signed(value, at, Float.BYTES);
                yield set(Float.isNaN(Float.intBitsToFloat(bits)) ? Kind.VARIANT : Kind.FLOAT, bits, 0);
            }
            case VariantBytes.DOUBLE -> {
                long bits = VariantBytes.signed(value, at, Double.BYTES);
                yield set(Double.isNaN(Double.longBitsToDouble(bits)) ? Kind.VARIANT : Kind.DOUBLE, bits, 0);
            }
            case VariantBytes.DECIMAL4 -> readDecimal(value, at, Integer.BYTES, DECIMAL4_DIGITS);
            case VariantBytes.DECIMAL8 -> readDecimal(value, at, Long.BYTES, DECIMAL_DIGITS);
            case VariantBytes.STRING ->
                readText(value, at + Integer.BYTES, VariantBytes.unsigned(value, at, Integer.BYTES));
            case VariantBytes.BINARY ->
                set(Kind.BINARY, value, at + Integer.BYTES, VariantBytes.unsigned(value, at, Integer.BYTES));
            default -> set(Kind.VARIANT, 0, 0);
        };
    }

    private VariantScalar readDecimal(byte[] value, int at, int width, int digits) {
        int places = value[at] & 0xFF;
        long unscaled = VariantBytes.signed(value, at + 1, width);
        return places <= digits && fits(unscaled, digits)
                ? set(Kind.DECIMAL, unscaled, places)
                : set(Kind.VARIANT, 0, 0);
    }

    private VariantScalar readText(byte[] value, int at, int count) {
        return isUtf8(value, at, count) ? set(Kind.STRING, value, at, count) : set(Kind.VARIANT, 0, 0);
    }

    private static boolean isUtf8(byte[] text, int from, int count) {
        int end = from + count;
        int at = from;
        while (at + Long.BYTES <= end && ((long) LONGS.get(text, at) & HIGH_BITS) == 0) {
            at += Long.BYTES;
        }
        while (at < end && text[at] >= 0) {
            at++;
        }
        try {
            if (at < end) {
                StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(text, at, end - at));
            }
            return true;
        } catch (CharacterCodingException notUtf8) {
            return false;
        }
    }
}
