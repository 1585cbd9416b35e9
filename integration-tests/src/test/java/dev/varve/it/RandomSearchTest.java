package dev.varve.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Searches random text for random needles with the index and without it. {@code varve.search.seeds} asks for more runs. */
class RandomSearchTest extends LakeTest {
    private static final List<String> WORDS =
            List.of("Error error timeout a I 404 user_id 50% Straße İstanbul ısı ΟΔΟΣ \u212A ﬁn Привет 日本語 😀 \uFFFD"
                    .split(" "));
    private static final List<String> DELIMITERS = List.of(" ", " ", ", ", "/", "-", "\n", "");

    private Random random;
    private List<byte[]> texts;

    @Override
    Map<String, String> storage() {
        return Map.of(WAREHOUSE_KEY, WatchedFiles.Far.PREFIX + Sparks.WAREHOUSE);
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("varve.search.seeds", 1));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void theIndexLosesNoRow(long seed) {
        random = new Random(seed);
        texts = Stream.generate(this::randomText).limit(150).toList();
        String values = IntStream.range(0, texts.size())
                .mapToObj(id -> "(" + id + ", " + (id % 11 == 0 ? "NULL" : literal(texts.get(id))) + ")")
                .collect(Collectors.joining(", "));
        run(
                "CREATE TABLE t TBLPROPERTIES ('search-columns' = 'text, pairs, list', 'page-row-limit' = '2', 'row-group-size' = '4kb') AS"
                        + " SELECT /*+ COALESCE(1) */ id, text, map('k', text) AS pairs, array(text) AS list FROM VALUES "
                        + values + " AS v(id, text)",
                "UPDATE t SET text = %1$s, pairs = map('k', %1$s) WHERE id %% 17 = 1".formatted(literal(texts.get(0))),
                "DELETE FROM t WHERE id % 13 = 2");
        assertThat(spark.read()
                        .parquet(about("SELECT path FROM t.files WHERE kind = 'data'")
                                .get(0))
                        .collectAsList())
                .as("other readers pass over the segments between the row groups")
                .hasSize(texts.size());
        useTinySplits();
        // Compiling code for each condition would take most of the time.
        spark.conf().set("spark.sql.codegen.wholeStage", false);
        String query = IntStream.range(0, 40)
                .mapToObj(i -> "SELECT " + i + " AS test, id FROM t WHERE " + condition(random.nextInt(3) / 2))
                .collect(Collectors.joining(" UNION ALL "));

        Executed indexed = Executed.of(sql(query));
        spark.conf().set("spark.varve.pushdown.enabled", false);
        Executed plain = Executed.of(sql(query));
        assertThat(indexed.rows().stream().sorted().toList())
                .as(query)
                .isEqualTo(plain.rows().stream().sorted().toList());
        assertThat(plain.rows()).hasSizeGreaterThan(100);
        assertThat(plain.metric("searchIndexSegmentsRead")).isZero();
        assertThat(indexed.metric("rowsSkippedBySearchIndex")).isGreaterThan(500);
    }

    private String condition(int depth) {
        if (depth > 0) {
            return "(" + condition(depth - 1) + pick(List.of(" AND ", " OR ", " OR NOT ")) + condition(depth - 1) + ")";
        }
        byte[] text = pick(texts);
        int from = random.nextInt(text.length);
        byte[] needle = Arrays.copyOfRange(
                text, from, Math.min(text.length, from + 1 + random.nextInt(1 << random.nextInt(6))));
        String decoded = new String(needle, UTF_8);
        String like = decoded.replaceAll("[%_]", "\\\\$0")
                .replaceAll(pick(List.of("[o1]", "\\s")), "_")
                .replace("r", "%");
        String change = pick(List.of("", "", "lower", "upper"));
        String subject = change + "(text)";
        return switch (random.nextInt(TestLine.SPARK_4 ? 11 : 10)) {
            case 0, 1 -> "contains(" + subject + ", " + change + "(" + literal(needle) + "))";
            case 2 -> "startswith(" + subject + ", " + change + "(" + literal(Arrays.copyOf(text, from + 1)) + "))";
            case 3 ->
                "endswith(" + subject + ", " + change + "(" + literal(Arrays.copyOfRange(text, from, text.length))
                        + "))";
            case 4 -> subject + " IN (" + change + "(" + literal(text) + "), " + literal(needle) + ", NULL)";
            case 5, 6 -> "text " + pick(List.of("LIKE ", "ILIKE ")) + literal(("%" + like + "%").getBytes(UTF_8));
            case 7 ->
                "text RLIKE "
                        + literal((pick(List.of("", "(?iu)", "absent|"))
                                        + Pattern.quote(decoded)
                                        + pick(List.of("", "?", "+")))
                                .getBytes(UTF_8));
            case 8 -> "pairs['k'] = " + literal(text);
            case 9 -> "array_contains(list, " + literal(text) + ")";
            default ->
                "contains(text COLLATE " + pick(List.of("UTF8_LCASE", "UNICODE_CI", "UTF8_BINARY")) + ", upper("
                        + literal(needle) + "))";
        };
    }

    /** Some texts have invalid UTF-8. */
    private byte[] randomText() {
        byte[] text = Stream.generate(() ->
                        (random.nextInt(6) == 0 ? Long.toHexString(random.nextLong()) : pick(WORDS)) + pick(DELIMITERS))
                .limit(1 + random.nextInt(4))
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        if (random.nextInt(12) == 0) {
            text[random.nextInt(text.length)] = (byte) (0x80 + random.nextInt(0x80));
        }
        return text;
    }

    private static String literal(byte[] text) {
        return "string(x'" + HexFormat.of().formatHex(text) + "')";
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
