package dev.varve.internal.data.search;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.RequiredText;
import dev.varve.internal.expressions.SearchQuery;
import dev.varve.internal.types.Value;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class IndexSegmentTest {
    private static final List<Locale> LOCALES =
            Stream.of("en", "tr", "lt", "el").map(Locale::forLanguageTag).toList();
    private static final List<String> WORDS = List.of(
            "Error error timeout GET a I 7 404 user_id Straße İstanbul ısı ΟΔΟΣ ſ \u212A ﬁn Привет 日本語 😀 e\u0301 ᾳ \uA7CB \uFFFD"
                    .split(" "));
    private static final String DELIMITERS = " ,:/-_\n\0@[`{\177";

    private final Random random = new Random(7);

    /** With more noise, the budget makes the builder hash more kinds of token. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2, 3})
    void noRowThatHoldsANeedleIsRuledOut(int noise) {
        List<byte[]> rows = Stream.generate(() -> randomText(noise)).limit(640).toList();
        IndexSegment index = new IndexSegment(build(rows, 10).encode());
        long ruledOut = 0;
        for (int i = 0; i < 6000; i++) {
            int row = random.nextInt(rows.size());
            boolean ignoreCase = random.nextBoolean();
            byte[] text = ignoreCase ? inOtherCase(rows.get(row)) : rows.get(row);
            int from = random.nextInt(4) == 0 ? 0 : random.nextInt(text.length + 1);
            int to = random.nextInt(4) == 0
                    ? text.length
                    : Math.min(text.length, from + random.nextInt(1 << random.nextInt(6)) + 1);
            SearchQuery query = new SearchQuery.Text(
                    new Value.Bytes(Arrays.copyOfRange(text, from, to)),
                    from == 0 && random.nextBoolean(),
                    to == text.length && random.nextBoolean(),
                    ignoreCase);
            RoaringBitmap excluded = index.ruledOut(query, 0, rows.size());
            assertThat(excluded.contains(row))
                    .as("%s rules out row %d", query, row)
                    .isFalse();
            assertThat(RequiredText.of(query).test(ByteBuffer.wrap(rows.get(row))))
                    .as("%s", query)
                    .isTrue();
            ruledOut += excluded.getCardinality();
        }
        assertThat(ruledOut).as("the index is of some use").isGreaterThan(6000L * rows.size() / 20);
    }

    @Test
    void wordsAndWholeIdsLeaveOnlyTheirBlock() {
        List<byte[]> rows = new ArrayList<>();
        List<String> ids = Stream.generate(() -> hex(16)).limit(640).toList();
        ids.forEach(id -> rows.add(("request " + id + " ended well").getBytes(UTF_8)));
        rows.set(333, ("request " + ids.get(333) + " threw NullPointerException in Größe").getBytes(UTF_8));
        IndexSegment index = new IndexSegment(build(rows, 10).encode());
        for (String needle :
                List.of("Pointer", "threw Null", ids.get(333), " " + ids.get(333) + " ", "GRÖSSE", "tion in")) {
            assertThat(index.ruledOut(anywhere(needle), 0, 640))
                    .as(needle)
                    .isEqualTo(RoaringBitmap.flip(RoaringBitmap.bitmapOfRange(330, 340), 0L, 640L));
        }
        assertThat(index.ruledOut(anywhere(ids.get(333).substring(3, 20)), 0, 640)
                        .isEmpty())
                .as("part of an id may hide in any other")
                .isTrue();
        assertThat(index.ruledOut(anywhere("absent"), 100, 740)).isEqualTo(RoaringBitmap.bitmapOfRange(100, 740));
    }

    @Test
    void noChangeOfCaseChangesTheCaselessFormOfACharacter() {
        for (int codePoint = 'A'; codePoint < 0x20000; codePoint++) {
            int upper = Character.toUpperCase(codePoint);
            String text = Character.toString(codePoint);
            if (!Character.isLowerCase(codePoint) && Character.toLowerCase(upper) == codePoint && upper == codePoint) {
                continue;
            }
            Optional<String> expected = caseless(text);
            Stream.concat(
                            LOCALES.stream()
                                    .flatMap(locale -> Stream.of(text.toLowerCase(locale), text.toUpperCase(locale))),
                            Stream.of(Character.toString(upper), Character.toString(Character.toLowerCase(upper))))
                    .forEach(other -> assertThat(caseless(other)).as(text).isEqualTo(expected));
        }
    }

    @Test
    void textOfHighEntropyStaysWithinTheBudgetsOfBytesAndHeap() {
        List<Supplier<String>> kinds = List.of(
                () -> Base64.getEncoder().encodeToString(bytes(300)),
                () -> new UUID(random.nextLong(), random.nextLong()).toString(),
                () -> hex(8),
                () -> Integer.toString(random.nextInt(1 << 20), 36),
                () -> new String(bytes(200), ISO_8859_1));
        long heap = 1 << 20;
        for (Supplier<String> kind : kinds) {
            SegmentBuilder builder = new SegmentBuilder(4096);
            long textBytes = 0;
            while (!builder.isFull(heap)) {
                byte[] text = kind.get().getBytes(ISO_8859_1);
                builder.addText(text);
                builder.endRow();
                textBytes += text.length;
            }
            assertThat(builder.isFull(heap + (8 << 10)))
                    .as("the heap ended the segment, and at once")
                    .isFalse();
            assertThat((long) builder.encode().length).as(kind.get()).isLessThanOrEqualTo(textBytes / 8 + 4096);
        }
    }

    private static Optional<String> caseless(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = Tokens.inToken(bytes[i]);
        }
        return Tokens.caseless(new String(bytes, ISO_8859_1));
    }

    private static SearchQuery anywhere(String text) {
        return new SearchQuery.Text((Value.Bytes) Value.of(text), false, false, true);
    }

    private static SegmentBuilder build(List<byte[]> rows, int blockRows) {
        SegmentBuilder builder = new SegmentBuilder(blockRows);
        for (byte[] row : rows) {
            builder.addText(row);
            builder.endRow();
        }
        return builder;
    }

    private byte[] inOtherCase(byte[] text) {
        String decoded = new String(text, UTF_8);
        Locale locale = LOCALES.get(random.nextInt(LOCALES.size()));
        return (random.nextBoolean() ? decoded.toLowerCase(locale) : decoded.toUpperCase(locale)).getBytes(UTF_8);
    }

    private byte[] randomText(int noise) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        for (int parts = random.nextInt(noise == 0 ? 6 : 24); parts > 0; parts--) {
            int kind = random.nextInt(noise == 0 ? 40 : 80);
            String part = kind == 0
                    ? "Long".repeat(70)
                    : kind < 4 ? hex(4 + random.nextInt(13)) : WORDS.get(random.nextInt(WORDS.size()));
            if (kind >= 40) {
                part = noise == 1
                        ? hex(3)
                        : (noise == 2 ? "x1" : "x")
                                + Long.toString(random.nextLong(1L << 40), 26).replaceAll("\\d", "z");
            }
            text.writeBytes(kind == 4 && random.nextInt(8) == 0 ? bytes(2) : part.getBytes(UTF_8));
            random.ints(random.nextInt(30) == 0 ? 0 : 1 + random.nextInt(2), 0, DELIMITERS.length())
                    .forEach(at -> text.write(DELIMITERS.charAt(at)));
        }
        return Arrays.copyOf(text.toByteArray(), Math.max(0, text.size() - random.nextInt(2)));
    }

    private String hex(int bytes) {
        return HexFormat.of().formatHex(bytes(bytes));
    }

    private byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }
}
