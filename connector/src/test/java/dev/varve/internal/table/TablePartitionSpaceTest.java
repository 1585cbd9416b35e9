package dev.varve.internal.table;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.schema.Columns.column;
import static dev.varve.internal.commit.schema.Columns.events;
import static dev.varve.internal.commit.schema.Columns.term;
import static dev.varve.internal.commit.schema.Columns.text;
import static dev.varve.internal.metadata.PartitionField.Kind.BUCKET;
import static dev.varve.internal.metadata.PartitionField.Kind.DAYS;
import static dev.varve.internal.metadata.PartitionField.Kind.HOURS;
import static dev.varve.internal.metadata.PartitionField.Kind.IDENTITY;
import static dev.varve.internal.metadata.PartitionField.Kind.MONTHS;
import static dev.varve.internal.metadata.PartitionField.Kind.YEARS;
import static org.apache.commons.lang3.SerializationUtils.roundtrip;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.commit.schema.NewDefinition;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.Granularity;
import dev.varve.partitioning.ListKey;
import dev.varve.partitioning.ListSpace;
import dev.varve.partitioning.TimeKey;
import dev.varve.partitioning.TimeSpace;
import dev.varve.partitioning.TimeType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TablePartitionSpaceTest {
    @Test
    void theSpaceIsThatOfTheEventTimesPartition() {
        TableDefinition table = events(
                Map.of(
                        "event-time-column",
                        "ts",
                        "partition-start",
                        " 2026-3-1",
                        "allow-window",
                        "true",
                        "partition-values.region",
                        "us, 'e,u', ''"),
                term(IDENTITY, "region"),
                term(MONTHS, "day"),
                term(HOURS, "ts"));
        TablePartitionSpace space = roundtrip(TablePartitionSpace.of(table).orElseThrow());
        assertThat(space.space())
                .isEqualTo(new TimeSpace(
                        "ts", TimeType.TIMESTAMP, Granularity.HOUR, TimeKey.parse("2026-03-01T00"), true));
        assertThat(space.field()).isEqualTo(table.structure().spec().fields().get(2));
        assertThat(space.allowedValues()).isEqualTo(Map.of(5, Set.of(Value.of("us"), Value.of("e,u"), Value.of(""))));
        assertThat(space.key(Value.ofNull())).isEmpty();
        assertRefused(() -> space.value(TimeKey.parse("2026-03")), "partitioned by hour");
    }

    @Test
    void aPlainDateColumnIsASpaceOfDays() {
        TablePartitionSpace space = space(Map.of(), term(IDENTITY, "day"));
        assertThat(space.space()).isEqualTo(TimeSpace.of("day", TimeType.DATE, Granularity.DAY));
        assertThat(space.value(TimeKey.parse("1970-01-03"))).isEqualTo(Value.of(2));
    }

    @Test
    void otherPartitioningHasNoSpace() {
        assertThat(TablePartitionSpace.of(events(Map.of(), term(IDENTITY, "region"), term(BUCKET, "day"))))
                .isEmpty();
    }

    @Property(seed = "1", tries = 300)
    void aRowLiesWithinTheBoundsOfItsPartitionsKey(
            @ForAll @LongRange(min = -62_135_596_800_000_000L, max = 253_402_300_799_999_999L) long micros) {
        for (PartitionField.Kind kind : List.of(YEARS, MONTHS, DAYS, HOURS)) {
            TablePartitionSpace space = space(Map.of(), term(kind, "ts"));
            Value partition = space.field().apply(Type.of(Kind.TIMESTAMP), Value.of(micros));
            TimeKey key = (TimeKey) space.key(partition).orElseThrow();
            assertThat(micros).isBetween(key.bounds().fromMicros(), key.bounds().toMicros() - 1);
            assertThat(space.value(key)).isEqualTo(partition);
        }
    }

    @Test
    void declaredValuesTakeTheColumnsType() {
        TablePartitionSpace ids = space(Map.of("partition-values.id", "[30, 010, -2]"), term(IDENTITY, "id"));
        assertThat(ids.space()).isEqualTo(ListSpace.of("id", List.of("30", "10", "-2")));
        assertThat(ids.value(new ListKey("10"))).isEqualTo(Value.of(10));
        assertThat(ids.key(Value.of(-2))).contains(new ListKey("-2"));
        assertThat(ids.key(Value.of(4))).isEmpty();
        assertRefused(() -> ids.value(new ListKey("4")), "'30', '10', '-2'");
        assertThat(space(Map.of("partition-values.day", "1970-1-3"), term(IDENTITY, "day"))
                        .key(Value.of(2)))
                .contains(new ListKey("1970-01-03"));
    }

    @Test
    void valuesOfACharColumnArePaddedAsStored() {
        List<Field> columns = List.of(column("c", text(Kind.CHAR, 3)));
        List<PartitionTerm> plain = List.of(term(IDENTITY, "c"));
        TableDefinition table = NewDefinition.create(columns, plain, Map.of("partition-values.c", "us"));
        assertThat(TablePartitionSpace.of(table).orElseThrow().value(new ListKey("us")))
                .isEqualTo(Value.of("us "));
        assertRefused(
                () -> NewDefinition.create(columns, plain, Map.of("partition-values.c", "asia")),
                "does not fit CHAR(3)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            partition-start         | 2026-02-29       | not on the calendar
            partition-start         | 2026-02-15       | Start at 2026-02 or 2026-03
            partition-values.id     | 1, x             | not a whole number
            partition-values.id     | 1, 01            | repeats a value
            partition-values.id     | 3000000000       | does not fit INT
            partition-values.id     | ','              | lists nothing
            partition-values.day    | 2026-03-01 10:00 | does not fit DATE
            partition-values.price  | 1.5              | string, integer or date
            partition-values.region | us               | Partition by it, or unset
            partition-values.absent | us               | not a top-level column
            """)
    void anUnfitPropertyIsRefusedWhenSet(String name, String value, String message) {
        assertRefused(
                () -> events(
                        Map.of(name, value),
                        term(MONTHS, "ts"),
                        term(IDENTITY, "id"),
                        term(IDENTITY, "price"),
                        term(IDENTITY, "day")),
                "'" + name + "'",
                message);
    }

    @Test
    void partitioningCannotLeaveAStartBehind() {
        TableDefinition table = events(Map.of("partition-start", "2026"), term(DAYS, "ts"));
        assertRefused(
                () -> DefinitionEditor.of(table).setPartitioning(List.of()).build(), "needs a time partition", "unset");
    }

    private static TablePartitionSpace space(Map<String, String> properties, PartitionTerm partitioning) {
        return TablePartitionSpace.of(events(properties, partitioning)).orElseThrow();
    }
}
