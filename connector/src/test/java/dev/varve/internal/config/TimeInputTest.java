package dev.varve.internal.config;

import static dev.varve.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimeInputTest {
    private static final ZoneId TOKYO = ZoneId.of("Asia/Tokyo");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "2026-03-01T10:00:00Z", "2026-03-01t10:00z", "2026-03-01 10:00:00.000+00:00", "2026-03-01 10:00 UTC",
                "2026-03-01T15:30+05:30", "2026-03-01 15:30:00 +0530", "2026-03-01 15:30 GMT+5:30",
                        "2026-03-01 05:00-05",
                "2026-03-01 11:00 Europe/Paris", "2026-03-01T11:00+01:00[Europe/Paris]", "2026-03-01 19:00",
                        "2026-3-1T19",
                " 2026/03/01  19:00:00,0 ", "1 Mar 2026 19:00", "March 1, 2026, 7:00 pm",
                        "TIMESTAMP '2026-03-01 19:00'",
                "'2026-03-01 19:00'"
            })
    void oneInstantHasManySpellings(String text) {
        TimeInput time = TimeInput.parse("It", text);
        assertThat(time.instantMicros(TOKYO)).isEqualTo(micros("2026-03-01T10:00:00Z"));
        assertThat(time.localMicros(TOKYO)).isEqualTo(micros("2026-03-01T19:00:00Z"));
    }

    @ParameterizedTest
    @CsvSource({
        "2026, 2026-01-01T00:00:00Z",
        "2026-03, 2026-03-01T00:00:00Z",
        "0001-01-01, 0001-01-01T00:00:00Z",
        "2026-03-01 12:30 AM, 2026-03-01T00:30:00Z",
        "1969-12-31 23:59:59.9999999, 1969-12-31T23:59:59.999999Z",
        "2026-03-29 02:30, 2026-03-29T02:30:00Z"
    })
    void theWallClockIsTakenAsWritten(String text, String expected) {
        assertThat(TimeInput.parse("It", text).localMicros(ZoneId.of("Europe/Paris")))
                .isEqualTo(micros(expected));
    }

    @Test
    void aTimeKeepsItsOwnCalendar() {
        assertThat(TimeInput.parse("It", "2026-08-18 00:30+05:30").at(TOKYO).getOffset())
                .hasToString("+05:30");
        assertThat(TimeInput.parse("It", "2026-08-18").at(TOKYO).getZone()).isEqualTo(TOKYO);
    }

    @ParameterizedTest
    @ValueSource(strings = {"03/01/2026", "1.3.2026 10:00", "03-01-26"})
    void aDateWithItsYearLastIsAmbiguous(String text) {
        assertRefused(
                () -> TimeInput.parse("The option 'x'", text),
                "The option 'x'",
                text,
                "ambiguous",
                "2026-03-01T10:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "yesterday",
                "20260301",
                "1772359200",
                "46082",
                "2026-02-29",
                "2026-03-01 25:00",
                "2026-03-01 13:00 PM",
                "2026-03-01 10:00 IST",
                "1 Foo 2026",
                "2026-03-01 10.30"
            })
    void otherTextIsRefusedWithTheAcceptedForms(String text) {
        assertRefused(() -> TimeInput.parse("It", text), "'" + text + "'", "not a time", "2026-03-01 10:00");
    }

    private static long micros(String instant) {
        Instant time = Instant.parse(instant);
        return time.getEpochSecond() * 1_000_000 + time.getNano() / 1_000;
    }
}
