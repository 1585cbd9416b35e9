package dev.varve.internal.config;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValueParserTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "1572864",
                "1,572,864",
                "1_572_864 bytes",
                "1536k",
                "1536 KiB",
                "1.5MB",
                " 1.50\u00a0m ",
                "'1536kb'"
            })
    void sizesAreReadAsTyped(String text) {
        assertThat(ValueParser.bytes("It", text)).isEqualTo(1_572_864);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "0", "-1", "1,5 GB", "1,500 MB", "1.500 MB", "1.5", "12 parsecs", "99999999999 TB"})
    void doubtfulSizesAreRefused(String text) {
        assertRefused(() -> ValueParser.bytes("It", text), "It has the value '" + text + "'");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1000", " +1000", "1,000", "1000.0"})
    void numbersAreReadAsTyped(String text) {
        assertThat(ValueParser.number("It", text)).isEqualTo(1000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1.000", "1,5", "ten", "9223372036854775808"})
    void doubtfulNumbersAreRefused(String text) {
        assertRefused(() -> ValueParser.number("It", text), "It has the value '" + text + "'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "7 days",
                "7d",
                "interval 7 days",
                "INTERVAL '7' DAY",
                "P7D",
                "P1W",
                "PT168H",
                "P6DT23H60M",
                "1 Week",
                "6 days, 24 hours",
                "6d24h",
                "6.5 days and 720 min"
            })
    void durationsAreReadAsTyped(String text) {
        assertThat(DurationParser.parse("It", text)).isEqualTo(Duration.ofDays(7));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            7            | not a duration
            ''           | not a duration
            P            | not a duration
            -7 days      | not a duration
            1.000 days   | not a duration
            6m           | minutes or months
            P6M          | no fixed length
            1 year       | no fixed length
            7 dys        | unknown unit
            999999 weeks | too long
            """)
    void doubtfulDurationsAreRefused(String text, String message) {
        assertRefused(() -> DurationParser.parse("It", text), message);
    }
}
