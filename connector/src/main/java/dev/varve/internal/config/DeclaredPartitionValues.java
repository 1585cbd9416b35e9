package dev.varve.internal.config;

import dev.varve.VarveException;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.TypeNames;
import dev.varve.internal.types.Value;
import dev.varve.partitioning.Granularity;
import dev.varve.partitioning.TimeKey;
import java.io.Serializable;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * One {@code partition-values.<column>} property.
 *
 * @param values the declared values in order, in the form in which writers store them (CHAR values are padded)
 */
public record DeclaredPartitionValues(PartitionField field, Field column, List<Value> values) implements Serializable {
    /** Every such property of a table, in the order of its partitioning. */
    public static List<DeclaredPartitionValues> of(TableDefinition definition) {
        List<DeclaredPartitionValues> declared = new ArrayList<>();
        definition.properties().forEach((name, text) -> {
            if (name.startsWith(TableProperties.PARTITION_VALUES)) {
                declared.add(read(definition, name, text));
            }
        });
        List<PartitionField> fields = definition.structure().spec().fields();
        declared.sort(Comparator.comparingInt(each -> fields.indexOf(each.field)));
        return declared;
    }

    /**
     * Formats a value as a partition key. The text equals Spark's cast to STRING, so a row filter gives the same result
     * whether Spark compares text or values.
     */
    public String text(Value value) {
        if (value instanceof Value.Int number) {
            return column.type().kind() == Type.Kind.DATE
                    ? new TimeKey(Granularity.DAY, (int) number.value()).toString()
                    : Long.toString(number.value());
        }
        return column.type().kind() == Type.Kind.CHAR ? value.toString().replaceFirst(" +\\z", "") : value.toString();
    }

    private static DeclaredPartitionValues read(TableDefinition definition, String name, String text) {
        String what = TableProperties.subject(name);
        Field column = ColumnNames.find(
                definition.structure().schema().fields(),
                name.substring(TableProperties.PARTITION_VALUES.length()),
                what);
        PartitionField field = definition.structure().spec().fields().stream()
                .filter(each -> each.kind() == PartitionField.Kind.IDENTITY && each.sourceId() == column.id())
                .findFirst()
                .orElseThrow(() -> VarveException.of(
                        TableProperties.INVALID,
                        what + " needs the table to be partitioned by the plain column "
                                + ColumnNames.quote(column.name()) + ".",
                        "Partition by it, or unset the property."));
        List<Value> values = ListParser.split(what, text).stream()
                .map(item -> parse(what, column.type(), ListParser.unquote(item)))
                .toList();
        if (values.isEmpty() || values.stream().distinct().count() < values.size()) {
            throw ValueParser.refusal(
                    what,
                    text,
                    values.isEmpty() ? "lists nothing" : "repeats a value",
                    "List each value once, with commas between.");
        }
        return new DeclaredPartitionValues(field, column, values);
    }

    private static Value parse(String what, Type type, String item) {
        String doesNotFit = "does not fit " + TypeNames.of(type);
        String remedy = "List values of the column's type.";
        if (type.isText()) {
            int padding = type.precision() - item.codePointCount(0, item.length());
            if (type.kind() != Type.Kind.STRING && padding < 0) {
                throw ValueParser.refusal(what, item, doesNotFit, remedy);
            }
            return Value.of(type.kind() == Type.Kind.CHAR ? item + " ".repeat(padding) : item);
        }
        if (type.kind() == Type.Kind.DATE) {
            LocalDateTime time = TimeInput.parse(what, item).wallClock();
            if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
                throw ValueParser.refusal(what, item, doesNotFit, remedy);
            }
            return Value.of(time.toLocalDate().toEpochDay());
        }
        int bits = switch (type.kind()) {
            case BYTE -> Byte.SIZE;
            case SHORT -> Short.SIZE;
            case INT -> Integer.SIZE;
            case LONG -> Long.SIZE;
            default ->
                throw VarveException.of(
                        TableProperties.INVALID,
                        what + " is for a column of type " + TypeNames.of(type) + ".",
                        "Declare values only for a string, integer or date column.");
        };
        long number = ValueParser.number(what, item);
        if (BigInteger.valueOf(number).bitLength() >= bits) {
            throw ValueParser.refusal(what, item, doesNotFit, remedy);
        }
        return Value.of(number);
    }
}
