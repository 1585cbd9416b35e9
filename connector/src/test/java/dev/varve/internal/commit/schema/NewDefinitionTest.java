package dev.varve.internal.commit.schema;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.schema.Columns.column;
import static dev.varve.internal.commit.schema.Columns.events;
import static dev.varve.internal.commit.schema.Columns.list;
import static dev.varve.internal.commit.schema.Columns.names;
import static dev.varve.internal.commit.schema.Columns.struct;
import static dev.varve.internal.commit.schema.Columns.term;
import static dev.varve.internal.metadata.PartitionField.Kind.BUCKET;
import static dev.varve.internal.metadata.PartitionField.Kind.DAYS;
import static dev.varve.internal.metadata.PartitionField.Kind.IDENTITY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NewDefinitionTest {
    @Test
    void everyFieldGetsItsOwnId() {
        TableDefinition table = events(Map.of());
        assertThat(ids(table.structure().schema().fields()))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.rangeClosed(1, 18).boxed().toList());
        assertThat(table.counters().lastFieldId()).isEqualTo(18);
    }

    @Test
    void eventTimeAndOrderDefaultToTheTimePartition() {
        TableDefinition table = events(Map.of(), term(BUCKET, "id"), term(DAYS, "TS"));
        assertThat(table.structure().timeColumns()).isEqualTo(new TimeColumns(2, null, null));
        assertThat(table.structure().sortOrder().fields()).containsExactly(2);
        assertThat(table.structure().spec().fields())
                .containsExactly(new PartitionField(1000, 1, BUCKET, 8), new PartitionField(1001, 2, DAYS, 0));
        assertThat(events(Map.of()).structure().sortOrder().fields()).isEmpty();
    }

    @Test
    void propertiesOverrideTheDefaults() {
        TableStructure structure = events(
                        Map.of(
                                "Event-Time-Column",
                                " `TS` ",
                                "event-end-time-column",
                                "until",
                                "insert-time-column",
                                "day",
                                "sort-order",
                                "NONE"),
                        term(DAYS, "day"))
                .structure();
        assertThat(structure.timeColumns()).isEqualTo(new TimeColumns(2, 3, 4));
        assertThat(structure.sortOrder().fields()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "region,ts",
                " Region , TS, ",
                "`region` ASC, ts asc nulls first",
                "region NULLS FIRST,\n ts",
                "['region', 'ts']",
                "(region,\u00a0ts)"
            })
    void aSortOrderIsReadAsTyped(String order) {
        assertThat(events(Map.of("sort-order", order)).structure().sortOrder().fields())
                .containsExactly(5, 2);
    }

    @Test
    void namesAreOpaque() {
        List<Field> columns = Stream.of("a.b", "x, y", "t`k", "v desc", "none")
                .map(name -> column(name, Kind.INT))
                .toList();
        TableDefinition table = NewDefinition.create(
                columns, List.of(), Map.of("sort-order", "`none`, v desc, `t``k` ASC, `x, y`, a.b"));
        assertThat(table.structure().sortOrder().fields()).containsExactly(5, 4, 3, 2, 1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            sort-order            | ts DESC       | only stored ascending
            sort-order            | ts NULLS LAST | only stored ascending
            sort-order            | ts, TS        | names ts twice
            sort-order            | place         | of type STRUCT
            sort-order            | place.lat     | `place.lat`, which is not a top-level column
            sort-order            | `ts           | never closed
            bloom-filter-columns  | idd           | Use one of: id, ts,
            event-time-column     | time          | 'event-time-column' names time, which is not a top-level column
            event-time-column     | id            | id (INT), which is not a time
            insert-time-column    | region        | region (STRING), which is not a time
            event-end-time-column | day           | events begin at ts (TIMESTAMP)
            event-end-time-column | ts            | no other column says when an event begins
            """)
    void aPropertyThatNamesAnUnfitColumnIsRefused(String name, String value, String message) {
        assertRefused(() -> events(Map.of(name, value), term(DAYS, "ts")), message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DAYS     | id     | days(id): the column is of type INT
            HOURS    | day    | which has no hours
            BUCKET   | value  | bucket(8, value): the column is of type FLOAT
            IDENTITY | hops   | of type ARRAY
            IDENTITY | absent | not a top-level column
            MONTHS   | ts     | an earlier term
            """)
    void anUnfitPartitioningIsRefused(PartitionField.Kind kind, String name, String message) {
        assertRefused(() -> events(Map.of(), term(DAYS, "ts"), term(kind, name)), message);
    }

    @Test
    void thereMustBeABucket() {
        assertRefused(() -> events(Map.of(), new PartitionTerm(BUCKET, "id", 0)), "no bucket");
    }

    @Test
    void collatedTextHasNoByteOrder() {
        List<Field> columns = List.of(column("s", new Type(Kind.STRING, 0, 0, "UTF8_LCASE", List.of())));
        assertRefused(
                () -> NewDefinition.create(columns, List.of(term(IDENTITY, "s")), Map.of()),
                "STRING COLLATE UTF8_LCASE");
        assertRefused(
                () -> NewDefinition.create(columns, List.of(), Map.of("sort-order", "s")), "STRING COLLATE UTF8_LCASE");
    }

    @Test
    void anUnsoundSchemaIsRefused() {
        assertRefused(() -> create(), "The table has no columns");
        assertRefused(() -> create(column("s", list(struct()))), "The struct s.element has no members");
        assertRefused(() -> create(column("_ROW_ID", Kind.INT)), "_ROW_ID belongs to a metadata column");
        assertRefused(() -> create(column("s", struct(column("é", Kind.INT), column("É", Kind.INT)))), "é and É");
        assertThat(names(create(column("s", struct(column("_row_id", Kind.INT)))), "s"))
                .containsExactly("_row_id");
    }

    @Test
    void aReplacementContinuesTheIdsAndKeepsTheOldShapes() {
        TableDefinition first = events(Map.of("owner", "ann"), term(DAYS, "ts"));
        TableDefinition old = first.with(new IdCounters(18, 1000, 7, 70));
        TableDefinition table =
                NewDefinition.replace(old, List.of(column("ts", Kind.DATE)), List.of(term(DAYS, "ts")), Map.of());
        assertThat(table.counters()).isEqualTo(new IdCounters(19, 1001, 7, 70));
        assertThat(table.structure().timeColumns().event()).isEqualTo(19);
        assertThat(table.structure().schema(0)).isEqualTo(old.structure().schema());
        assertThat(table.structure().spec(0)).isEqualTo(old.structure().spec());
        assertThat(table.structure().sortOrders())
                .hasSize(2)
                .contains(old.structure().sortOrder());
        assertThat(table.properties()).isEmpty();
    }

    private static TableDefinition create(Field... columns) {
        return NewDefinition.create(List.of(columns), List.of(), Map.of());
    }

    private static Stream<Integer> ids(List<Field> fields) {
        return fields.stream()
                .flatMap(field ->
                        Stream.concat(Stream.of(field.id()), ids(field.type().children())));
    }
}
