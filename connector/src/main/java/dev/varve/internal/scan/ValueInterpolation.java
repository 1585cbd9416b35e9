package dev.varve.internal.scan;

import dev.varve.internal.types.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/**
 * Estimates the values that lie between two others. A poor estimate makes tasks uneven, but never changes a query's
 * result.
 */
final class ValueInterpolation {
    private static final int DIGITS = 16;
    private static final long EXACT_IN_DOUBLE = 1L << 52;
    private static final List<String> CHARACTER_RANGES = List.of("09", "AZ", "az");

    private ValueInterpolation() {}

    /**
     * Maps a fraction in {@code [0, 1)} to the value at that fraction of the way from {@code low} to {@code high}.
     * Neither may be NULL.
     */
    static DoubleFunction<Value> between(Value low, Value high) {
        if (low instanceof Value.Int a && high instanceof Value.Int b) {
            long width = b.value() - a.value();
            if (a.value() <= b.value() && width >= 0 && width < EXACT_IN_DOUBLE) {
                return fraction -> Value.of(a.value() + (long) ((width + 1) * fraction));
            }
            return fraction ->
                    Value.of(interpolate(BigInteger.valueOf(a.value()), BigInteger.valueOf(b.value()), fraction)
                            .longValue());
        } else if (low instanceof Value.Dec a && high instanceof Value.Dec b) {
            int scale = Math.max(a.value().scale(), b.value().scale());
            BigInteger from = a.value().setScale(scale).unscaledValue();
            BigInteger to = b.value().setScale(scale).unscaledValue();
            return fraction -> new Value.Dec(new BigDecimal(interpolate(from, to, fraction), scale));
        } else if (low instanceof Value.Real a
                && high instanceof Value.Real b
                && Double.isFinite(b.value() - a.value())) {
            // If both ends are floats, return a float too, so that a reader may compare it as a float or as a double.
            boolean floats = (float) a.value() == a.value() && (float) b.value() == b.value();
            return fraction -> {
                double value = a.value() + (b.value() - a.value()) * fraction;
                return new Value.Real(floats ? (float) value : value);
            };
        } else if (low instanceof Value.Bytes a && high instanceof Value.Bytes b && !a.equals(b)) {
            return betweenBytes(a.value(), b.value());
        }
        return fraction -> fraction < 0.5 ? low : high;
    }

    /** Gives each integer from {@code from} to {@code to} inclusive an equal share of the fractions. */
    private static BigInteger interpolate(BigInteger from, BigInteger to, double fraction) {
        BigInteger count = to.subtract(from).add(BigInteger.ONE);
        return from.add(count.multiply(BigInteger.valueOf((long) Math.scalb(fraction, 53)))
                .shiftRight(53));
    }

    /**
     * Interpolates between byte strings. The bytes after their common prefix are treated as a number, whose digits are
     * those of {@link #alphabet}.
     */
    private static DoubleFunction<Value> betweenBytes(byte[] low, byte[] high) {
        int prefix = Arrays.mismatch(low, high);
        int[] alphabet = alphabet(low, high, prefix);
        BigInteger radix = BigInteger.valueOf(alphabet.length);
        BigInteger from = number(low, prefix, alphabet);
        BigInteger to = number(high, prefix, alphabet);
        int length = Math.min(Math.max(low.length, high.length), prefix + DIGITS);
        return fraction -> {
            byte[] bytes = Arrays.copyOf(low, prefix + DIGITS);
            BigInteger rest = interpolate(from, to, fraction);
            for (int at = bytes.length - 1; at >= prefix; at--) {
                BigInteger[] divided = rest.divideAndRemainder(radix);
                bytes[at] = (byte) alphabet[divided[1].intValue()];
                rest = divided[0];
            }
            return new Value.Bytes(Arrays.copyOf(bytes, length));
        };
    }

    /**
     * Guesses which bytes the keys use. Keys such as {@code host-00000} to {@code host-19999} use few of the 256 bytes.
     * Interpolating over all 256 would put most estimates where there is no key.
     */
    private static int[] alphabet(byte[] low, byte[] high, int prefix) {
        BitSet used = new BitSet();
        for (byte[] bytes : List.of(low, high)) {
            for (int at = prefix; at < Math.min(bytes.length, prefix + DIGITS); at++) {
                if (bytes[at] < ' ') {
                    return IntStream.range(0, 256).toArray();
                }
                used.set(bytes[at]);
            }
        }
        for (String range : CHARACTER_RANGES) {
            if (!used.get(range.charAt(0), range.charAt(1) + 1).isEmpty()) {
                used.set(range.charAt(0), range.charAt(1) + 1);
            }
        }
        return used.stream().toArray();
    }

    private static BigInteger number(byte[] bytes, int prefix, int[] alphabet) {
        BigInteger number = BigInteger.ZERO;
        for (int at = prefix; at < prefix + DIGITS; at++) {
            int digit = at < bytes.length ? Arrays.binarySearch(alphabet, Byte.toUnsignedInt(bytes[at])) : 0;
            number = number.multiply(BigInteger.valueOf(alphabet.length)).add(BigInteger.valueOf(digit));
        }
        return number;
    }
}
