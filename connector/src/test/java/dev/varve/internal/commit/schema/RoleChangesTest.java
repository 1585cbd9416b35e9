package dev.varve.internal.commit.schema;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.schema.Columns.events;
import static dev.varve.internal.commit.schema.Columns.idOf;
import static dev.varve.internal.commit.schema.Columns.names;
import static dev.varve.internal.commit.schema.Columns.term;
import static dev.varve.internal.metadata.PartitionField.Kind.BUCKET;
import static dev.varve.internal.metadata.PartitionField.Kind.DAYS;
import static dev.varve.internal.metadata.PartitionField.Kind.HOURS;
import static dev.varve.internal.metadata.PartitionField.Kind.IDENTITY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoleChangesTest {
    private static final TableDefinition TABLE = events(
            Map.of(
                    "event-time-column", "TS",
                    "event-end-time-column", "until",
                    "sort-order", "id ASC, ts",
                    "bloom-filter-columns", "price, id",
                    "partition-values.REGION", "us, eu"),
            term(DAYS, "ts"),
            term(IDENTITY, "region"));

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ts     | CREATE OR REPLACE TABLE
            until  | time columns
            region | set_partitioning
            id     | out of 'sort-order'
            price  | out of 'bloom-filter-columns'
            """)
    void droppingAColumnWithARoleIsRefusedWithTheWayToDoIt(String name, String remedy) {
        assertRefused(() -> DefinitionEditor.of(TABLE).dropColumn(List.of(name), true), "Cannot drop " + name, remedy);
    }

    @Test
    void aColumnCanGoOnceItsRoleHas() {
        TableDefinition table = DefinitionEditor.of(TABLE)
                .setPartitioning(List.of())
                .removeProperty("Partition-Values.Region")
                .dropColumn(List.of("region"), false)
                .setProperty("BLOOM-FILTER-COLUMNS", "id")
                .dropColumn(List.of("price"), false)
                .build();
        assertThat(names(table)).doesNotContain("region", "price");
        assertThat(table.structure().spec(0)).isEqualTo(TABLE.structure().spec());
    }

    @Test
    void aRenameRewritesThePropertiesThatNameTheColumn() {
        TableDefinition table = DefinitionEditor.of(TABLE)
                .renameColumn(List.of("ts"), "at, `UTC`")
                .renameColumn(List.of("until"), "ts")
                .renameColumn(List.of("id"), "none")
                .renameColumn(List.of("region"), "Area.Code")
                .renameColumn(List.of("place", "lat"), "price")
                .build();
        assertThat(table.properties())
                .isEqualTo(Map.of(
                        "event-time-column", "`at, ``UTC```",
                        "event-end-time-column", "ts",
                        "sort-order", "`none`, `at, ``UTC```",
                        "bloom-filter-columns", "price, `none`",
                        "partition-values.Area.Code", "us, eu"));
        assertThat(table.structure().timeColumns()).isEqualTo(TABLE.structure().timeColumns());
        assertThat(table.structure().sortOrder()).isEqualTo(TABLE.structure().sortOrder());
        assertThat(table.structure().spec()).isEqualTo(TABLE.structure().spec());
    }

    @Property(seed = "1", tries = 300)
    void rolesSurviveARenameToAnyName(@ForAll List<@IntRange(max = 11) Integer> picks) {
        String name = picks.stream()
                .map(pick -> "`'\", .[)aé\n\\".substring(pick, pick + 1))
                .reduce("", String::concat);
        for (String old : List.of("ts", "id", "region")) {
            TableDefinition table =
                    DefinitionEditor.of(TABLE).renameColumn(List.of(old), name).build();
            assertThat(table.structure().timeColumns())
                    .isEqualTo(TABLE.structure().timeColumns());
            assertThat(table.structure().sortOrder())
                    .isEqualTo(TABLE.structure().sortOrder());
            assertThat(TablePartitionSpace.of(table).orElseThrow().allowedValues())
                    .containsOnlyKeys(5);
        }
    }

    @Test
    void anEqualSpecOrSortOrderKeepsItsId() {
        TableDefinition changed = DefinitionEditor.of(TABLE)
                .setPartitioning(List.of(term(IDENTITY, "region"), term(HOURS, "ts")))
                .setProperty("sort-order", "ts")
                .build();
        assertThat(changed.structure().spec().fields()).map(PartitionField::id).containsExactly(1001, 1002);
        assertThat(changed.structure().defaultSortOrderId()).isEqualTo(1);
        TableDefinition restored = DefinitionEditor.of(changed)
                .setPartitioning(List.of(term(DAYS, "ts"), term(IDENTITY, "region")))
                .setProperty("sort-order", "id, ts")
                .build();
        assertThat(restored.structure().spec()).isEqualTo(TABLE.structure().spec());
        assertThat(restored.structure().sortOrder()).isEqualTo(TABLE.structure().sortOrder());
        assertThat(restored.counters().lastPartitionFieldId()).isEqualTo(1002);
    }

    @Test
    void aDefaultedEventTimeOutlivesThePartitioningItCameFrom() {
        TableDefinition moved = DefinitionEditor.of(events(Map.of(), term(DAYS, "ts")))
                .setPartitioning(List.of(term(DAYS, "until")))
                .build();
        TableDefinition table =
                DefinitionEditor.of(moved).removeProperty("event-time-column").build();
        assertThat(table.structure().timeColumns().event()).isEqualTo(idOf(table, "ts"));
    }

    @Test
    void onlyATableThatNeverHeldRowsGainsAnEventTimeFromPartitioning() {
        TableDefinition empty = events(Map.of());
        TableDefinition filled =
                new TableDefinition(empty.structure(), Map.of(), List.of(), null, new IdCounters(18, 999, 1, 10));
        List<PartitionTerm> daily = List.of(term(DAYS, "ts"));
        assertThat(DefinitionEditor.of(empty)
                        .setPartitioning(daily)
                        .build()
                        .structure()
                        .timeColumns()
                        .event())
                .isEqualTo(2);
        assertThat(DefinitionEditor.of(filled)
                        .setPartitioning(daily)
                        .build()
                        .structure()
                        .timeColumns()
                        .event())
                .isNull();
    }

    @Test
    void unsettingTheEventTimeRestoresTheDefault() {
        TableDefinition table = DefinitionEditor.of(events(Map.of("event-time-column", "until"), term(DAYS, "ts")))
                .removeProperty("Event-Time-Column")
                .build();
        assertThat(table.structure().timeColumns().event()).isEqualTo(2);
        assertThat(table.structure().sortOrder().fields()).containsExactly(2);
    }

    @Test
    void aDecimalThatEverPartitionedRowsKeepsItsScale() {
        TableDefinition table = DefinitionEditor.of(events(Map.of(), term(BUCKET, "price")))
                .setPartitioning(List.of())
                .build();
        DefinitionEditor editor = DefinitionEditor.of(table).widen(List.of("price"), Type.decimal(12, 2));
        assertRefused(() -> editor.widen(List.of("price"), Type.decimal(14, 3)), "Keep the scale at 2");
    }
}
