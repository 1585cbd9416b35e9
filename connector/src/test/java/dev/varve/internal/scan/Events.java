package dev.varve.internal.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.SortSpec;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.Arrays;
import java.util.List;

/** The table that the planning tests share. */
final class Events {
    static final int TS = 1;
    static final int DEVICE = 2;
    static final int X = 3;
    static final int NAME = 4;
    static final int DAY = 5;
    static final int AMOUNT = 6;
    static final int END = 7;
    static final int DETAIL = 8;
    static final int CODE = 9;
    static final int FOLDED = 10;
    static final int DROPPED = 11;
    static final List<Integer> ORDERED_FIELDS = List.of(TS, DEVICE, X, NAME, DAY, AMOUNT, END, CODE);

    static final Schema SCHEMA = new Schema(
            0,
            List.of(
                    Field.optional(TS, "ts", Type.of(Type.Kind.TIMESTAMP)),
                    Field.optional(DEVICE, "device", Type.of(Type.Kind.LONG)),
                    Field.optional(X, "x", Type.of(Type.Kind.DOUBLE)),
                    Field.optional(NAME, "name", Type.of(Type.Kind.STRING)),
                    Field.optional(DAY, "day", Type.of(Type.Kind.DATE)),
                    Field.optional(AMOUNT, "amount", Type.decimal(9, 2)),
                    Field.optional(END, "end", Type.of(Type.Kind.TIMESTAMP)),
                    Field.optional(
                            DETAIL,
                            "detail",
                            Type.nested(
                                    Type.Kind.STRUCT, List.of(Field.optional(CODE, "code", Type.of(Type.Kind.INT))))),
                    Field.optional(FOLDED, "folded", new Type(Type.Kind.STRING, 0, 0, "UTF8_LCASE", List.of()))));

    static final PartitionField DAYS = new PartitionField(1000, TS, PartitionField.Kind.DAYS, 0);
    static final PartitionField BUCKET = new PartitionField(1001, DEVICE, PartitionField.Kind.BUCKET, 3);
    static final PartitionSpec UNPARTITIONED = new PartitionSpec(0, List.of());
    static final PartitionSpec DAYS_AND_BUCKET = new PartitionSpec(1, List.of(DAYS, BUCKET));
    static final PartitionSpec BY_BUCKET = new PartitionSpec(
            2, List.of(field(DROPPED, "IDENTITY"), new PartitionField(1002, DEVICE, PartitionField.Kind.BUCKET, 3)));
    static final PartitionSpec BY_NAME = new PartitionSpec(3, List.of(field(NAME, "IDENTITY")));
    static final PartitionSpec BY_X = new PartitionSpec(4, List.of(field(X, "IDENTITY"), field(FOLDED, "IDENTITY")));
    static final List<PartitionSpec> SPECS = List.of(
            UNPARTITIONED,
            DAYS_AND_BUCKET,
            BY_BUCKET,
            BY_NAME,
            BY_X,
            new PartitionSpec(5, List.of(field(TS, "HOURS"), field(DAY, "YEARS"))),
            new PartitionSpec(6, List.of(field(TS, "MONTHS"), field(DAY, "DAYS"))),
            new PartitionSpec(
                    7,
                    List.of(
                            new PartitionField(1003, NAME, PartitionField.Kind.BUCKET, 2),
                            new PartitionField(1004, AMOUNT, PartitionField.Kind.BUCKET, 2))));

    static final TimeColumns POINTS = new TimeColumns(TS, null, null);
    static final TimeColumns SPANS = new TimeColumns(TS, END, null);
    static final TableStructure STRUCTURE = structure(POINTS, DAYS_AND_BUCKET);

    private Events() {}

    static TableStructure structure(TimeColumns clocks, PartitionSpec defaultSpec) {
        return new TableStructure(
                List.of(SCHEMA), 0, SPECS, defaultSpec.id(), List.of(new SortSpec(0, List.of(DEVICE, TS))), 0, clocks);
    }

    static Type type(int fieldId) {
        return SCHEMA.find(fieldId).map(Field::type).orElse(Type.of(Type.Kind.TIMESTAMP));
    }

    static ScanInput input(List<FakeFragment> fragments, TaskSizing sizing) {
        return input(fragments, Filter.all(), sizing);
    }

    static ScanInput input(List<FakeFragment> fragments, Filter required, TaskSizing sizing) {
        return ScanInput.of(
                List.copyOf(fragments), new ScanInput.Request(STRUCTURE, SCHEMA, required, Filter.all(), sizing));
    }

    /** The value of an Integer, Long, Double, String or null. */
    static Value value(Object cell) {
        if (cell instanceof Double real) {
            return new Value.Real(real);
        } else if (cell instanceof Number number) {
            return Value.of(number.longValue());
        }
        return cell == null ? Value.ofNull() : cell instanceof Value value ? value : Value.of((String) cell);
    }

    static Filter.Leaf compare(int fieldId, Op op, Object value) {
        return new Filter.Compare(fieldId, op, value(value));
    }

    static Filter.Leaf in(int fieldId, Object... values) {
        return new Filter.In(fieldId, Arrays.stream(values).map(Events::value).toList(), false);
    }

    private static PartitionField field(int sourceId, String kind) {
        return new PartitionField(2000 + 10 * sourceId + kind.length(), sourceId, PartitionField.Kind.valueOf(kind), 0);
    }
}
