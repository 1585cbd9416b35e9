package dev.varve.internal.config;

import dev.varve.VarveException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the flags, numbers, sizes and choices that users enter. The parameter {@code what} names the option or
 * property in error messages.
 */
public final class ValueParser {
    private static final String DIGITS = "\\d{1,30}|[1-9]\\d{0,2}(?:[,_]\\d{3}){1,9}";
    private static final Pattern NUMBER = Pattern.compile("([+-]?(?:" + DIGITS + "))(?:\\.0)?");

    /**
     * Does not match sizes such as {@code 1.500 MB} and {@code 1,5 MB}, which mean different things in different
     * countries.
     */
    private static final Pattern SIZE = Pattern.compile("(?<bytes>" + DIGITS + ")(?:\\.0)? ?(?:b|bytes?)?"
            + "|(?<amount>\\d{1,20}(?:\\.\\d{1,2})?) ?(?<unit>[kmgt])i?b?");

    private ValueParser() {}

    public static boolean flag(String what, String text) {
        return switch (word(text)) {
            case "true", "t", "yes", "y", "on", "1" -> true;
            case "false", "f", "no", "n", "off", "0" -> false;
            default -> throw refusal(what, text, "is neither true nor false", "Use 'true' or 'false'.");
        };
    }

    public static long number(String what, String text) {
        Matcher number = NUMBER.matcher(word(text));
        if (!number.matches()) {
            throw refusal(what, text, "is not a whole number", "Write digits only, such as '1000'.");
        }
        return toLong(what, text, digits(number.group(1)));
    }

    /** A positive size. Units are powers of 1024 however they are spelled, as in Spark's settings. */
    static long bytes(String what, String text) {
        String forms = "Write a number of bytes, or a size such as '512 KB', '128 MB' or '1.5 GB'.";
        Matcher size = SIZE.matcher(word(text));
        if (!size.matches()) {
            throw refusal(what, text, "is not a size", forms);
        }
        String unit = size.group("unit");
        BigInteger bytes = unit == null
                ? digits(size.group("bytes"))
                : new BigDecimal(size.group("amount"))
                        .multiply(BigDecimal.valueOf(1024).pow("kmgt".indexOf(unit) + 1))
                        .toBigInteger();
        if (bytes.signum() == 0) {
            throw refusal(what, text, "is less than a byte", forms);
        }
        return toLong(what, text, bytes);
    }

    static String choice(String what, String text, List<String> choices) {
        String word = word(text);
        if (!choices.contains(word)) {
            throw refusal(what, text, "is not known", "Use one of: " + String.join(", ", choices) + ".");
        }
        return word;
    }

    /** Whether the text is the bare word {@code none}. In quotes it is a name. */
    static boolean isNone(String text) {
        return ListParser.trim(text).equalsIgnoreCase("none");
    }

    /** The text in lower case, without quotes and with single plain spaces. */
    static String word(String text) {
        return phrase(text).toLowerCase(Locale.ROOT);
    }

    /** The text without quotes and with single plain spaces. */
    public static String phrase(String text) {
        return ListParser.unquote(text).replaceAll("[\\h\\v]+", " ").strip();
    }

    static VarveException refusal(String what, String text, String cause, String remedy) {
        return VarveException.of(
                "VARVE_INVALID_VALUE", what + " has the value '" + text + "', which " + cause + ".", remedy);
    }

    private static BigInteger digits(String grouped) {
        return new BigInteger(grouped.replaceAll("[,_]", ""));
    }

    private static long toLong(String what, String text, BigInteger number) {
        if (number.bitLength() >= Long.SIZE) {
            throw refusal(what, text, "is too large", "Use at most " + Long.MAX_VALUE + ".");
        }
        return number.longValue();
    }
}
