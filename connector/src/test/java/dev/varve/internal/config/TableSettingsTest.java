package dev.varve.internal.config;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.schema.Columns.events;
import static org.apache.commons.lang3.SerializationUtils.roundtrip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.varve.internal.commit.schema.DefinitionEditor;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TableSettingsTest {
    @Test
    void everySettingHasADefault() {
        assertThat(values(settings(Map.of())))
                .containsExactly(
                        256L << 20,
                        64L << 20,
                        1 << 20,
                        8192,
                        "zstd",
                        Set.of(),
                        false,
                        Duration.ofDays(7),
                        Optional.empty(),
                        false,
                        false);
    }

    @Test
    void everySettingCanBeSetAndSentToExecutors() {
        TableSettings settings = settings(Map.ofEntries(
                entry("Target-Fragment-Size", "1g"),
                entry("row-group-size", "128 MiB"),
                entry("page-size", "100"),
                entry("page-row-limit", "20,000"),
                entry("compression", "LZ4"),
                entry("bloom-filter-columns", "id, region"),
                entry("allow-window", "True"),
                entry("history-retention", "0"),
                entry("data-retention", "90d"),
                entry("single-writer", "yes"),
                entry("isolation-level", " Snapshot")));
        assertThat(values(roundtrip(settings)))
                .containsExactly(
                        1L << 30,
                        128L << 20,
                        100,
                        20_000,
                        "lz4_raw",
                        Set.of(1, 5),
                        true,
                        Duration.ZERO,
                        Optional.of(Duration.ofDays(90)),
                        true,
                        true);
        assertThat(settings(Map.of("compression", "none")).compression()).isEqualTo("uncompressed");
    }

    @Test
    void ourPropertiesAreStoredCanonicallyAndOthersAsTheyAre() {
        Map<String, String> otherFormats = Map.of(
                "Owner",
                " Ann ",
                "comment",
                "",
                "option.sort-order",
                "x",
                "write.target-file-size-bytes",
                "1",
                "delta.appendOnly",
                "true");
        assertThat(events(otherFormats).properties()).isEqualTo(otherFormats);
        assertThat(events(Map.of("SINGLE-WRITER", "On", "Isolation-Level", "SERIALIZABLE"))
                        .properties())
                .isEqualTo(Map.of("single-writer", "true", "isolation-level", "serializable"));
        assertThat(otherFormats.keySet()).noneMatch(TableProperties::isKnown);
        assertThat(List.of("SORT-ORDER", "Partition-Values.x")).allMatch(TableProperties::isKnown);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            compression          | brotli          | zstd, snappy, gzip
            isolation-level      | WriteSerializable | serializable, snapshot
            single-writer        | maybe           | neither true nor false
            allow-window         | 2               | neither true nor false
            target-fragment-size | big             | is not a size
            page-size            | 2 GB            | 1 GB or less
            page-row-limit       | 0               | out of range
            history-retention    | none            | not a duration
            data-retention       | 0 days          | would keep no rows
            """)
    void anInvalidValueIsRefusedWhenSet(String name, String value, String message) {
        assertRefused(() -> events(Map.of(name, value)), "'" + name + "'", "'" + value + "'", message);
        assertRefused(
                () -> DefinitionEditor.of(events(Map.of()))
                        .setProperty(name, value)
                        .build(),
                message);
    }

    @ParameterizedTest
    @CsvSource({
        "sort_order, sort-order", "event-time-colum, event-time-column", "eventTimeColumn, event-time-column",
        "event-time, event-time-column", "varve.compression, compression", "data-retnetion, data-retention",
        "partition_values.region, partition-values.region", "partition-values, partition-values.<column>"
    })
    void aNearMissIsRefusedWithTheRightName(String typed, String meant) {
        assertRefused(() -> events(Map.of(typed, "x")), "'" + typed + "'", "Write '" + meant + "'");
    }

    @Test
    void twoSpellingsMustAgree() {
        assertRefused(() -> events(Map.of("compression", "gzip", "COMPRESSION", "zstd")), "given twice");
    }

    private static TableSettings settings(Map<String, String> properties) {
        return TableSettings.of(events(properties));
    }

    private static List<Object> values(TableSettings settings) {
        return List.of(
                settings.targetFragmentSize(),
                settings.rowGroupSize(),
                settings.pageSize(),
                settings.pageRowLimit(),
                settings.compression(),
                settings.bloomFilterFields(),
                settings.allowWindow(),
                settings.historyRetention(),
                settings.dataRetention(),
                settings.singleWriter(),
                settings.snapshotIsolation());
    }
}
