package dev.varve.internal.commit.schema;

import static dev.varve.internal.metadata.PartitionField.Kind.BUCKET;

import dev.varve.internal.config.ColumnPath;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.util.List;
import java.util.Map;

/** Short spellings for the columns and tables of these tests. */
public final class Columns {
    public static final List<Field> EVENTS = List.of(
            new Field(0, "id", Type.of(Kind.INT), true, null, null),
            column("ts", Kind.TIMESTAMP),
            column("until", Kind.TIMESTAMP),
            column("day", Kind.DATE),
            column("region", Kind.STRING),
            column("price", Type.decimal(10, 2)),
            column("value", Kind.FLOAT),
            column("place", struct(column("lat", Kind.FLOAT), column("lon", Kind.FLOAT))),
            column("hops", list(struct(column("host", Kind.STRING)))),
            column("counts", map(struct(column("a", Kind.INT), column("b", Kind.INT)), Type.of(Kind.INT))));

    private Columns() {}

    public static Field column(String name, Kind kind) {
        return column(name, Type.of(kind));
    }

    public static Field column(String name, Type type) {
        return Field.optional(0, name, type);
    }

    public static Type struct(Field... members) {
        return Type.nested(Kind.STRUCT, List.of(members));
    }

    public static Type list(Type element) {
        return Type.nested(Kind.LIST, List.of(column("element", element)));
    }

    public static Type map(Type key, Type value) {
        return Type.nested(Kind.MAP, List.of(new Field(0, "key", key, true, null, null), column("value", value)));
    }

    public static Type text(Kind kind, int length) {
        return new Type(kind, length, 0, null, List.of());
    }

    public static PartitionTerm term(PartitionField.Kind kind, String column) {
        return new PartitionTerm(kind, column, kind == BUCKET ? 8 : 0);
    }

    public static TableDefinition events(Map<String, String> properties, PartitionTerm... partitioning) {
        return NewDefinition.create(EVENTS, List.of(partitioning), properties);
    }

    public static List<String> names(TableDefinition table, String... parent) {
        return at(table, parent).children().stream().map(Field::name).toList();
    }

    public static int idOf(TableDefinition table, String... path) {
        return at(table, path).field().id();
    }

    public static Type typeAt(TableDefinition table, String... path) {
        return at(table, path).field().type();
    }

    private static ColumnPath at(TableDefinition table, String... path) {
        return ColumnPath.of(table.structure().schema().fields(), List.of(path));
    }
}
