package dev.varve.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.schema.NewDefinition;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataRetentionTest {
    private static final Instant NOW = Instant.parse("2026-08-18T06:30:00Z");

    private static Optional<DataRetention> cutoff(
            Type.Kind type, List<PartitionTerm> partitioning, Map<String, String> properties) {
        return DataRetention.cutoff(
                NewDefinition.create(List.of(Field.optional(0, "ts", Type.of(type))), partitioning, properties), NOW);
    }

    @ParameterizedTest
    @CsvSource({
        "TIMESTAMP,HOURS,2026-08-08T06:00:00Z",
        "TIMESTAMP_NTZ,DAYS,2026-08-08T00:00:00Z",
        "DATE,MONTHS,2026-08-01T00:00:00Z",
        "TIMESTAMP,YEARS,2026-01-01T00:00:00Z",
        "DATE,IDENTITY,2026-08-08T00:00:00Z"
    })
    void isTheStartOfTheOldestPartitionThatIsKept(Type.Kind type, PartitionField.Kind partition, Instant expected) {
        DataRetention retention = cutoff(
                        type, List.of(new PartitionTerm(partition, "ts", 0)), Map.of("data-retention", "10 days"))
                .orElseThrow();

        assertThat(Micros.instant(retention.micros())).isEqualTo(expected);
        long stored =
                type == Type.Kind.DATE ? expected.getEpochSecond() / 86_400 : expected.getEpochSecond() * 1_000_000;
        assertThat(retention.expired()).isEqualTo(new Filter.Compare(1, Filter.Compare.Op.LT, Value.of(stored)));
    }

    @Test
    void withoutATimePartitionGoesByEventTimeOrElseByArrival() {
        assertThat(cutoff(Type.Kind.TIMESTAMP, List.of(), Map.of())).isEmpty();
        assertThat(cutoff(Type.Kind.TIMESTAMP, List.of(), Map.of("data-retention", "1 day", "event-time-column", "ts"))
                        .orElseThrow())
                .extracting(retention -> retention.column().name(), retention -> Micros.instant(retention.micros()))
                .containsExactly("ts", NOW.minus(Duration.ofDays(1)));
        assertThat(cutoff(Type.Kind.TIMESTAMP, List.of(), Map.of("data-retention", "365000 days"))
                        .orElseThrow())
                .extracting(retention -> retention.column().name(), retention -> Micros.instant(retention.micros()))
                .containsExactly("_insert_time", NOW.minus(Duration.ofDays(365_000)));
    }
}
