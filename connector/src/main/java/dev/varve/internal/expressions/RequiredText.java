package dev.varve.internal.expressions;

import java.nio.ByteBuffer;
import java.util.function.Predicate;

/**
 * Tests whether a string may hold what a {@link SearchQuery} asks for. That is much quicker than the {@code ILIKE} or
 * {@code RLIKE} which the query came from. It searches Java strings that have one character for each byte, because the JVM has
 * vector code for that.
 */
public final class RequiredText {
    /** Setting this bit turns an ASCII capital into its small letter. That it also merges other characters does no harm. */
    private static final int SMALL_LETTER_BIT = 0x20;

    private RequiredText() {}

    /** The test takes the bytes of a string in a buffer on the heap. It is exact for a text that may be anywhere, in its own case. */
    public static Predicate<ByteBuffer> of(SearchQuery query) {
        if (query instanceof SearchQuery.AllOf all) {
            return all.parts().stream()
                    .map(RequiredText::of)
                    .reduce(Predicate::and)
                    .orElse(cell -> true);
        } else if (query instanceof SearchQuery.AnyOf any) {
            return any.parts().stream()
                    .map(RequiredText::of)
                    .reduce(Predicate::or)
                    .orElse(cell -> false);
        }
        SearchQuery.Text text = (SearchQuery.Text) query;
        ByteBuffer sought = ByteBuffer.wrap(text.text().value());
        if (!text.ignoreCase()) {
            String exact = characters(sought);
            return cell -> characters(cell).contains(exact);
        } else if (!isAscii(sought)) {
            return cell -> true;
        }
        // Outside ASCII, a change of case may turn a character into several, or into an ASCII one.
        String small = inSmallLetters(sought);
        return cell -> inSmallLetters(cell).contains(small) || !isAscii(cell);
    }

    @SuppressWarnings("deprecation") // This constructor is the quickest way to get one character for each byte.
    private static String characters(ByteBuffer bytes) {
        return new String(bytes.array(), 0, bytes.arrayOffset() + bytes.position(), bytes.remaining());
    }

    private static String inSmallLetters(ByteBuffer bytes) {
        byte[] small = new byte[bytes.remaining()];
        bytes.get(bytes.position(), small);
        for (int i = 0; i < small.length; i++) {
            small[i] = (byte) (small[i] | SMALL_LETTER_BIT);
        }
        return characters(ByteBuffer.wrap(small));
    }

    private static boolean isAscii(ByteBuffer bytes) {
        long all = 0;
        int at = bytes.position();
        for (; at + Long.BYTES <= bytes.limit(); at += Long.BYTES) {
            all |= bytes.getLong(at);
        }
        for (; at < bytes.limit(); at++) {
            all |= bytes.get(at);
        }
        return (all & 0x8080808080808080L) == 0;
    }
}
