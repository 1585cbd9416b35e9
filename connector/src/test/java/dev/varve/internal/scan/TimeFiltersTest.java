package dev.varve.internal.scan;

import static dev.varve.internal.scan.Events.DAY;
import static dev.varve.internal.scan.Events.END;
import static dev.varve.internal.scan.Events.TS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.VarveException;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class TimeFiltersTest {
    @Test
    void fromIsInclusiveAndToIsExclusive() {
        assertThat(passing(TimeFilters.eventTime(Events.STRUCTURE, 10L, 12L), Row.column(TS, 9, 10, 11, 12, null)))
                .isEqualTo(Row.column(TS, 10, 11));
    }

    @Test
    void aDateCountsAsItsMidnight() {
        TableStructure structure = structure(new TimeColumns(null, null, DAY));
        assertThat(passing(
                        TimeFilters.insertTime(structure, -TimeRange.MICROS_PER_DAY - 1, 1L),
                        Row.column(DAY, -2, -1, 0, 1)))
                .isEqualTo(Row.column(DAY, -1, 0));
    }

    @Test
    void spansThatOverlapTheRangeMatch() {
        List<Row> overlapping = List.of(span(1, 10), span(1, 99), span(19, 99), span(15, null), span(15, 2));
        List<Row> apart = List.of(span(1, 9), span(20, 25), span(5, null), span(null, 15));
        Filter filter = TimeFilters.eventTime(structure(Events.SPANS), 10L, 20L);
        assertThat(overlapping).allMatch(row -> row.passes(filter));
        assertThat(apart).noneMatch(row -> row.passes(filter));
        assertThat(span(null, 15).passes(TimeFilters.eventTime(structure(Events.SPANS), 10L, null)))
                .isFalse();
    }

    @Test
    void anEmptyRangeMatchesNoSpan() {
        assertThat(TimeFilters.eventTime(structure(Events.SPANS), 10L, 10L)).isEqualTo(Filter.none());
    }

    @Test
    void aBackwardRangeIsRefused() {
        assertThatThrownBy(() -> TimeFilters.insertTime(Events.STRUCTURE, 2_000_000L, 0L))
                .isInstanceOf(VarveException.class)
                .hasMessageContainingAll("VARVE_INVALID_TIME_RANGE", "1970-01-01T00:00:02Z", "Swap insertTimeFrom");
    }

    @Test
    void anEventRangeNeedsAnEventTimeColumn() {
        TableStructure structure = structure(new TimeColumns(null, null, null));
        assertThat(TimeFilters.eventTime(structure, null, null)).isEqualTo(Filter.all());
        assertThatThrownBy(() -> TimeFilters.eventTime(structure, 0L, null))
                .isInstanceOf(VarveException.class)
                .hasMessageContainingAll("VARVE_NO_EVENT_TIME", "'event-time-column'");
    }

    @Property(seed = "4")
    void aPartitionsFilterAcceptsExactlyItsValues(@ForAll long micros) {
        for (PartitionField.Kind kind : PartitionField.Kind.values()) {
            if (kind.isTime()) {
                checkPartition(new PartitionField(1000, TS, kind, 0), micros);
            }
            if (kind.isTime() && kind != PartitionField.Kind.HOURS) {
                checkPartition(new PartitionField(1000, DAY, kind, 0), micros % 3_000_000);
            }
        }
    }

    private static void checkPartition(PartitionField field, long stored) {
        Type type = Events.type(field.sourceId());
        int ordinal = field.apply(type, stored);
        Filter filter = TimeFilters.partitions(field, type, ordinal, ordinal);
        assertThat(Row.of(field.sourceId(), stored).passes(filter)).isTrue();
        for (Filter edge : filter.conjuncts()) {
            long at = ((Value.Int) ((Filter.Compare) edge).value()).value();
            for (long near : new long[] {at - 1, at, at + 1}) {
                assertThat(Row.of(field.sourceId(), near).passes(filter)).isEqualTo(field.apply(type, near) == ordinal);
            }
        }
    }

    private static Row span(Integer begin, Integer end) {
        return Row.of(TS, begin).with(END, end);
    }

    private static TableStructure structure(TimeColumns clocks) {
        return Events.structure(clocks, Events.UNPARTITIONED);
    }

    private static List<Row> passing(Filter filter, List<Row> rows) {
        return rows.stream().filter(row -> row.passes(filter)).toList();
    }
}
