package dev.varve.internal.data.search;

import java.nio.charset.StandardCharsets;
import java.text.Normalizer;
import java.util.Locale;
import java.util.Optional;
import net.jpountz.xxhash.XXHash64;
import net.jpountz.xxhash.XXHashFactory;

/**
 * Defines the tokens of a text. A token is a run of ASCII letters, ASCII digits and bytes outside ASCII. Its ASCII
 * letters are in lower case, and its other bytes are as they were. So a stored index depends on no version of Unicode, and
 * invalid UTF-8 needs no special case.
 *
 * <p>A token in a {@code String} has one character for each byte.
 */
final class Tokens {
    static final long DIGITS = (1L << 10) - 1;
    static final long HEX_DIGITS = (1L << 16) - 1;
    static final long NOT_ASCII = 1L << Character.MAX_RADIX;

    private static final XXHash64 XXHASH = XXHashFactory.fastestJavaInstance().hash64();
    private static final byte[] IN_TOKEN = new byte[256];
    private static final int REPLACEMENT_CHARACTER = 0xFFFD;

    static {
        for (int b = 0; b < IN_TOKEN.length; b++) {
            IN_TOKEN[b] = (byte) (b >= 0x80 ? b : Character.isLetterOrDigit(b) ? Character.toLowerCase(b) : 0);
        }
    }

    private Tokens() {}

    /** A byte of a text as a token has it, or 0 if it is a delimiter. */
    static byte inToken(byte b) {
        return IN_TOKEN[b & 0xFF];
    }

    /** The set of a token's characters: one bit for each of 0 to 9 and a to z, and {@link #NOT_ASCII} for all others. */
    static long alphabet(byte[] token, int offset, int length) {
        long alphabet = 0;
        for (int i = offset; i < offset + length; i++) {
            int digit = token[i] < 0 ? -1 : Character.digit(token[i], Character.MAX_RADIX);
            alphabet |= digit < 0 ? NOT_ASCII : 1L << digit;
        }
        return alphabet;
    }

    /** The seed is 0 for a token or the first part of a term, and otherwise the hash of the parts before. */
    static long hash(byte[] bytes, int offset, int length, long seed) {
        return XXHASH.hash(bytes, offset, length, seed);
    }

    static long hash(byte[] bytes, long seed) {
        return hash(bytes, 0, bytes.length, seed);
    }

    static byte[] bytes(String token) {
        return token.getBytes(StandardCharsets.ISO_8859_1);
    }

    /**
     * A form of a token that neither {@code lower} nor {@code upper} changes, in any locale. Each character is converted
     * by itself, so a part of a token stays a part of it. Accents are dropped, because some locales add or remove them.
     *
     * @return empty if the token has invalid bytes, or a character that Spark's ICU may know but this JVM does not
     */
    static Optional<String> caseless(String token) {
        if (token.chars().allMatch(c -> c < 0x80)) {
            return Optional.of(token);
        }
        StringBuilder caseless = new StringBuilder();
        for (int codePoint :
                new String(bytes(token), StandardCharsets.UTF_8).codePoints().toArray()) {
            if (codePoint == REPLACEMENT_CHARACTER || !Character.isDefined(codePoint)) {
                return Optional.empty();
            }
            String upper =
                    Character.toString(codePoint).toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT);
            Normalizer.normalize(upper, Normalizer.Form.NFD)
                    .codePoints()
                    .filter(each -> Character.getType(each) != Character.NON_SPACING_MARK)
                    .forEach(each -> caseless.appendCodePoint(Character.toLowerCase(each)));
        }
        return Optional.of(
                new String(caseless.toString().getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1));
    }
}
