package dev.varve.internal.expressions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PatternLiteralsTest {
    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            timeout after \\d+ ms       => (timeout after ; ms)
            ^GET /a\\.b$                => GET /a.b
            colou?r                     => (colo;r)
            ab+c                        => (ab;c)
            ab{0,2}c{2}d                => (a;c;d)
            (fatal|panic): .*disk       => ([fatal;panic];: ;disk)
            (?:ab)*c                    => c
            a(b|)c                      => (a;c)
            x(?!no)y                    => (x;y)
            (?i)Oops                    => ~Oops
            \\Qa*b\\E+[a\\]x]z          => (a*b;z)
            (?x)a b                     => ()
            (a)\\1b                     => ()
            [a[b]]c                     => ()
            a(                          => ()
            """)
    void aRegularExpressionRequiresItsLiterals(String regex, String expected) {
        assertThat(text(RegexLiterals.of(regex, false))).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", textBlock = """
            a_b%c      => (^a;b;c$)
            %50!%!!%   => 50%!
            plain      => ^plain$
            %          => ()
            a!b        => ()
            a!         => ()
            """)
    void aLikePatternRequiresItsLiterals(String pattern, String expected) {
        assertThat(text(LikeLiterals.of(pattern, '!', false))).isEqualTo(expected);
    }

    @Test
    void whateverARandomExpressionIsFoundInHasItsLiterals() {
        List<String> parts = List.of(
                "a b c a b c ab A é 😀 . * + ? *? ++ {0} {2} {0,1} {1,} | ( ( ) ) (?: (?= (?! (?<= (?<n> (?i) (?i: (?x) [ ] [^ - && ^ $ \\b \\w \\. \\\\ \\Q \\E \\1 \\x61 \\p{L} # }"
                        .split(" "));
        List<String> letters = List.of("a", "b", "c", "A", "é", "😀", ".", "\\", "]", "-");
        Random random = new Random(1);
        int informative = 0;
        for (int i = 0; i < 20_000; i++) {
            String regex = randomText(random, parts, 8);
            SearchQuery query = RegexLiterals.of(regex, false);
            if (query.isAnything()) {
                continue;
            }
            Pattern pattern = Pattern.compile(regex);
            Predicate<ByteBuffer> mayMatch = RequiredText.of(query);
            for (int j = 0; j < 30; j++) {
                String text = randomText(random, letters, 6);
                if (pattern.matcher(text).find()) {
                    informative++;
                    assertThat(mayMatch.test(ByteBuffer.wrap(text.getBytes(UTF_8))))
                            .as("%s is found in %s", regex, text)
                            .isTrue();
                }
            }
        }
        assertThat(informative).isGreaterThan(5000);
    }

    private static String randomText(Random random, List<String> parts, int most) {
        return random.ints(1 + random.nextInt(most), 0, parts.size())
                .mapToObj(parts::get)
                .collect(Collectors.joining());
    }

    private static String text(SearchQuery query) {
        if (query instanceof SearchQuery.AllOf all) {
            return all.parts().stream().map(PatternLiteralsTest::text).collect(Collectors.joining(";", "(", ")"));
        } else if (query instanceof SearchQuery.AnyOf any) {
            return any.parts().stream().map(PatternLiteralsTest::text).collect(Collectors.joining(";", "[", "]"));
        }
        SearchQuery.Text text = (SearchQuery.Text) query;
        return (text.ignoreCase() ? "~" : "") + (text.atStart() ? "^" : "") + text.text() + (text.atEnd() ? "$" : "");
    }
}
