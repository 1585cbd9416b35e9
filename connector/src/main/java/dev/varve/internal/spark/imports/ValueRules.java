package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;

/** Checks imported rows against NOT NULL and declared lengths, as Spark checks the rows of a write. */
final class ValueRules {
    private final String source;
    private final List<Field> columns;
    private final int[] checked;

    /** The rows to check must have exactly these {@code columns}. */
    ValueRules(String source, List<Field> columns) {
        this.source = source;
        this.columns = columns;
        checked = IntStream.range(0, columns.size())
                .filter(i -> hasRule(columns.get(i)))
                .toArray();
    }

    static boolean limitsLength(Type type) {
        return type.kind() == Type.Kind.CHAR || type.kind() == Type.Kind.VARCHAR;
    }

    void check(InternalRow row) {
        for (int ordinal : checked) {
            check(columns.get(ordinal), columns.get(ordinal), row, ordinal);
        }
    }

    private static boolean hasRule(Field field) {
        return field.required()
                || limitsLength(field.type())
                || field.type().children().stream().anyMatch(ValueRules::hasRule);
    }

    private void check(Field column, Field field, SpecializedGetters cells, int ordinal) {
        Type type = field.type();
        List<Field> children = type.children();
        if (cells.isNullAt(ordinal)) {
            if (field.required()) {
                throw violation(column, "a NULL where the table declares NOT NULL");
            }
        } else if (limitsLength(type)) {
            int length = cells.getUTF8String(ordinal).numChars();
            if (length > type.precision() || (type.kind() == Type.Kind.CHAR && length < type.precision())) {
                throw violation(
                        column,
                        "a text of " + length + " characters where the table declares " + type.kind() + "("
                                + type.precision() + ")");
            }
        } else if (type.kind() == Type.Kind.STRUCT) {
            InternalRow struct = cells.getStruct(ordinal, children.size());
            for (int i = 0; i < children.size(); i++) {
                check(column, children.get(i), struct, i);
            }
        } else if (type.kind() == Type.Kind.LIST) {
            checkAll(column, children.get(0), cells.getArray(ordinal));
        } else if (type.kind() == Type.Kind.MAP) {
            MapData map = cells.getMap(ordinal);
            checkAll(column, children.get(0), map.keyArray());
            checkAll(column, children.get(1), map.valueArray());
        }
    }

    private void checkAll(Field column, Field field, ArrayData cells) {
        for (int i = 0; i < cells.numElements(); i++) {
            check(column, field, cells, i);
        }
    }

    private VarveException violation(Field column, String what) {
        return ImportErrors.mismatch(source, ColumnReferences.quote(column.name()) + " holds " + what);
    }
}
