package dev.varve.internal.commit.schema;

import static dev.varve.Refusals.assertRefused;
import static dev.varve.internal.commit.schema.Columns.column;
import static dev.varve.internal.commit.schema.Columns.events;
import static dev.varve.internal.commit.schema.Columns.idOf;
import static dev.varve.internal.commit.schema.Columns.list;
import static dev.varve.internal.commit.schema.Columns.map;
import static dev.varve.internal.commit.schema.Columns.names;
import static dev.varve.internal.commit.schema.Columns.struct;
import static dev.varve.internal.commit.schema.Columns.text;
import static dev.varve.internal.commit.schema.Columns.typeAt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.config.ColumnPosition;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ColumnChangesTest {
    private static final TableDefinition TABLE = events(Map.of());
    private static final Field EXTRA = column("extra", Kind.INT);

    @Test
    void aColumnGoesWhereItIsPut() {
        TableDefinition table = edit().addColumn(List.of(), EXTRA, ColumnPosition.first())
                .addColumn(List.of("PLACE"), EXTRA, ColumnPosition.after("LAT"))
                .addColumn(List.of("hops", "element"), EXTRA, ColumnPosition.last())
                .moveColumn(List.of("place", "lat"), ColumnPosition.after("lon"))
                .moveColumn(List.of("ts"), ColumnPosition.first())
                .moveColumn(List.of("id"), ColumnPosition.after("id"))
                .build();
        assertThat(names(table)).startsWith("ts", "extra", "id", "until");
        assertThat(names(table, "place")).containsExactly("extra", "lon", "lat");
        assertThat(names(table, "hops", "element")).containsExactly("host", "extra");
        assertThat(table.counters().lastFieldId()).isEqualTo(21);
        assertThat(table.structure().schema(0)).isEqualTo(TABLE.structure().schema());
    }

    @Test
    void aColumnAddedUnderADroppedNameIsANewColumn() {
        TableDefinition dropped = edit().dropColumn(List.of("region"), false).build();
        TableDefinition table = DefinitionEditor.of(dropped)
                .addColumn(List.of(), column("region", Kind.STRING), ColumnPosition.last())
                .build();
        assertThat(idOf(table, "region")).isEqualTo(19);
    }

    @Test
    void aFieldKeepsItsIdThroughEveryChange() {
        TableDefinition table = edit().renameColumn(List.of("id"), "ID")
                .widen(List.of("id"), Type.of(Kind.LONG))
                .setRequired(List.of("id"), false)
                .setComment(List.of("id"), "the key")
                .renameColumn(List.of("place", "lat"), "a.b `c`")
                .build();
        assertThat(table.structure().schema().field(1))
                .isEqualTo(new Field(1, "ID", Type.of(Kind.LONG), false, "the key", null));
        assertThat(idOf(table, "place", "a.b `c`")).isEqualTo(idOf(TABLE, "place", "lat"));
    }

    @Test
    void changesThatChangeNothingLeaveTheDefinitionEqual() {
        assertThat(edit().dropColumn(List.of("place", "absent"), true)
                        .setRequired(List.of("id"), true)
                        .widen(List.of("id"), Type.of(Kind.INT))
                        .merge(Columns.EVENTS)
                        .removeProperty("absent")
                        .build())
                .isEqualTo(TABLE);
    }

    @Test
    void unsoundAdditionsAreRefused() {
        Field required = new Field(0, "n", Type.of(Kind.INT), true, null, null);
        assertRefused(() -> edit().addColumn(List.of(), required, ColumnPosition.last()), "Cannot add n as NOT NULL");
        assertRefused(() -> edit().addColumn(List.of(), column("TS", Kind.INT), ColumnPosition.last()), "ts and TS");
        assertRefused(
                () -> edit().addColumn(List.of("hops"), EXTRA, ColumnPosition.last()), "through element or value");
        assertRefused(
                () -> edit().addColumn(List.of(), EXTRA, ColumnPosition.after("lat")),
                "after lat, which is not beside it");
    }

    @Test
    void unsoundChangesAreRefused() {
        assertRefused(() -> edit().dropColumn(List.of("place", "alt"), false), "no column place.alt", "lat, lon");
        assertRefused(() -> edit().dropColumn(List.of("id", "x"), false), "id itself, which has no members");
        assertRefused(() -> edit().dropColumn(List.of("hops", "element", "host"), false), "struct's last member");
        assertRefused(() -> edit().renameColumn(List.of("hops", "element"), "e"), "fixed part of an array");
        assertRefused(() -> edit().renameColumn(List.of("id"), "_position"), "metadata column");
        assertRefused(() -> edit().renameColumn(List.of("id"), "Region"), "two columns of one name");
        assertRefused(() -> edit().setRequired(List.of("ts"), true), "stored rows may hold NULL");
        assertRefused(
                () -> DefinitionEditor.of(single(Type.of(Kind.INT))).dropColumn(List.of("c"), false), "last column");
    }

    @Test
    void aMapKeyCannotChange() {
        List<String> member = List.of("counts", "key", "a");
        assertRefused(() -> edit().widen(member, Type.of(Kind.LONG)), "a map's key cannot change");
        assertRefused(() -> edit().dropColumn(member, false), "a map's key cannot change");
        assertRefused(
                () -> edit().addColumn(List.of("counts", "key"), EXTRA, ColumnPosition.last()),
                "a map's key cannot change");
        assertRefused(() -> edit().setRequired(List.of("counts", "key"), false), "it is a map's key");
    }

    @Test
    void onlyWideningsAreAllowed() {
        List<List<Type>> chains = List.of(
                Stream.of(Kind.BYTE, Kind.SHORT, Kind.INT, Kind.LONG)
                        .map(Type::of)
                        .toList(),
                List.of(Type.of(Kind.FLOAT), Type.of(Kind.DOUBLE)),
                List.of(Type.decimal(5, 2), Type.decimal(6, 2), Type.decimal(7, 3)),
                List.of(Type.decimal(9, 8)),
                List.of(text(Kind.CHAR, 3), text(Kind.VARCHAR, 3), text(Kind.VARCHAR, 4), Type.of(Kind.STRING)),
                List.of(new Type(Kind.STRING, 0, 0, "UTF8_LCASE", List.of())),
                List.of(Type.of(Kind.DATE)),
                List.of(Type.of(Kind.TIMESTAMP_NTZ)));
        for (List<Type> chain : chains) {
            for (Type from : chain) {
                chains.stream().flatMap(List::stream).forEach(to -> {
                    DefinitionEditor editor = DefinitionEditor.of(single(from));
                    if (chain.indexOf(to) >= chain.indexOf(from)) {
                        assertThat(typeAt(editor.widen(List.of("c"), to).build(), "c"))
                                .isEqualTo(to);
                    } else {
                        assertRefused(() -> editor.widen(List.of("c"), to), "is no widening of", "add a column");
                    }
                });
            }
        }
    }

    @Test
    void mergeAddsAndWidensAtAnyDepthInAnyLetterCase() {
        Field required = new Field(0, "n", Type.of(Kind.INT), true, null, null);
        TableDefinition table = edit().merge(List.of(
                        column("fresh", map(Type.of(Kind.STRING), struct(required))),
                        column("Place", struct(column("LAT", Kind.DOUBLE), required)),
                        column("hops", list(struct(EXTRA))),
                        column("counts", map(struct(column("a", Kind.LONG), EXTRA), Type.of(Kind.LONG))),
                        column("price", Type.decimal(6, 4))))
                .build();
        assertThat(names(table)).hasSize(11).endsWith("fresh");
        assertThat(typeAt(table, "fresh").children()).map(Field::required).containsExactly(true, false);
        assertThat(typeAt(table, "fresh", "value").children())
                .map(Field::required)
                .containsExactly(false);
        assertThat(names(table, "place")).containsExactly("lat", "lon", "n");
        assertThat(typeAt(table, "place", "lat")).isEqualTo(Type.of(Kind.DOUBLE));
        assertThat(names(table, "hops", "element")).containsExactly("host", "extra");
        assertThat(typeAt(table, "counts", "key")).isEqualTo(typeAt(TABLE, "counts", "key"));
        assertThat(typeAt(table, "counts", "value")).isEqualTo(Type.of(Kind.LONG));
        assertThat(typeAt(table, "price")).isEqualTo(Type.decimal(12, 4));
    }

    @Test
    void mergeLeavesOtherDifferencesToTheWriter() {
        List<Field> incoming = List.of(column("id", Kind.BYTE), column("region", Kind.INT), column("place", Kind.VOID));
        assertThat(edit().merge(incoming).build()).isEqualTo(TABLE);
        TableDefinition bounded = single(text(Kind.VARCHAR, 5));
        assertThat(DefinitionEditor.of(bounded)
                        .merge(List.of(column("c", Kind.STRING)))
                        .build())
                .isEqualTo(bounded);
    }

    @Test
    void mergeRefusesTwoSpellingsOfOneColumn() {
        assertRefused(() -> edit().merge(List.of(column("id", Kind.INT), column("ID", Kind.INT))), "id and ID");
    }

    private static DefinitionEditor edit() {
        return DefinitionEditor.of(TABLE);
    }

    private static TableDefinition single(Type type) {
        return NewDefinition.create(List.of(column("c", type)), List.of(), Map.of());
    }
}
