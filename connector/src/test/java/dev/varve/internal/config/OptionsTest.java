package dev.varve.internal.config;

import static dev.varve.Refusals.assertRefused;
import static org.apache.commons.lang3.SerializationUtils.roundtrip;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
    @Test
    void optionsAreTypedAndIgnoreLetterCase() {
        Options options = roundtrip(Options.forRead(Map.of(
                "ORDERED",
                "True",
                "lookback",
                " 7",
                "maxbytespertrigger",
                "1k",
                "eventtimefrom",
                "2026-03-01",
                "Branch",
                " Audit ")));
        assertThat(options.flag("ordered")).isTrue();
        assertThat(options.number("lookback")).hasValue(7);
        assertThat(options.bytes("maxBytesPerTrigger")).hasValue(1024);
        assertThat(options.time("eventTimeFrom"))
                .contains(new TimeInput(LocalDateTime.parse("2026-03-01T00:00"), null));
        assertThat(options.text("branch")).contains("Audit");
        assertThat(options.flag("insertsOnly")).isFalse();
        assertThat(options.number("startingVersion")).isEmpty();
        assertRefused(() -> options.number("branch"), "The option 'branch'", "not a whole number");
    }

    @Test
    void nullIsAbsentButBlankIsNot() {
        Map<String, String> given = new HashMap<>(Map.of("replaceWhere", " "));
        given.put("window", null);
        assertThat(Options.forWrite(given).text("window")).isEmpty();
        assertThat(Options.forWrite(given).text("replaceWhere")).contains("");
    }

    @Test
    void plainSynonymsAreHonoured() {
        assertThat(Options.forRead(Map.of("snapshot-id", "3")).number("snapshot-id"))
                .hasValue(3);
        assertThat(Options.forRead(Map.of("TAG", "v1")).text("versionAsOf")).contains("v1");
        assertThat(Options.forRead(Map.of("as-of-timestamp", "1500"))
                        .time("timestampAsOf")
                        .orElseThrow()
                        .instantMicros(ZoneId.of("Asia/Tokyo")))
                .isEqualTo(1_500_000);
        assertThat(Options.forWrite(Map.of("merge-schema", "true")).flag("mergeSchema"))
                .isTrue();
        assertThat(Options.forWrite(Map.of("overwrite-mode", "dynamic")).text("partitionOverwriteMode"))
                .contains("dynamic");
        assertRefused(() -> Options.forRead(Map.of("tag", "v1", "versionAsOf", "3")), "'versionAsOf' is given twice");
    }

    @ParameterizedTest
    @CsvSource({
        "eventTimeFrm, eventTimeFrom", "event_time_to, eventTimeTo", "insertTimeStart, insertTimeFrom",
                "windows, window",
        "snapshotId, snapshot-id", "startVersion, startingVersion", "startingTimestamp, startingVersion",
                "start-snapshot-id, startingVersion",
        "ignoreDeletes, insertsOnly", "skipchangecommits, insertsOnly", "streaming-skip-delete-snapshots, insertsOnly"
    })
    void aReadRefusesWhatItWouldOtherwiseIgnore(String name, String ours) {
        assertRefused(() -> Options.forRead(Map.of(name, "true")), "'" + name + "'", "'" + ours + "'");
    }

    @ParameterizedTest
    @CsvSource({
        "replace_where, replaceWhere", "txnAppID_, txnAppId", "sortOrder, sort-order",
                "eventTimeColumn, event-time-column",
        "replaceOn, partitionOverwriteMode", "eventTimeFrom, window", "lookback, window", "tag, branch"
    })
    void aWriteRefusesWhatItWouldOtherwiseIgnore(String name, String ours) {
        assertRefused(() -> Options.forWrite(Map.of(name, "true")), "'" + name + "'", "'" + ours + "'");
    }

    @Test
    void aFlagOfAnotherFormatPassesWhenItAsksForNothing() {
        assertThat(Options.forRead(Map.of("ignoreDeletes", "false")).flag("insertsOnly"))
                .isFalse();
        assertThat(Options.forWrite(Map.of("dataChange", "true")).flag("dataChange"))
                .isTrue();
        assertRefused(() -> Options.forWrite(Map.of("dataChange", "false")), "rewrite_data_files");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "path",
                "paths",
                "checkpointLocation",
                "queryName",
                "partitionOverwriteMode",
                "__partition_columns",
                "fs.s3a.endpoint",
                "timeZone",
                "mergeSchema",
                "overwriteSchema",
                "maxRecordsPerFile",
                "header",
                "userMetadata",
                "batch",
                "tags",
                "event-time-column",
                "compression",
                "partition-values.region",
                "replaceWhere"
            })
    void otherOptionsPass(String name) {
        assertThat(Options.forRead(Map.of(name, "x")).text(name)).contains("x");
        assertThat(Options.forWrite(Map.of(name, "x")).text(name)).contains("x");
    }
}
