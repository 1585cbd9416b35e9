package dev.varve.internal.spark.write;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.nio.charset.StandardCharsets;
import org.apache.commons.lang3.StringUtils;

/**
 * Pads the constants that a filter compares with {@code CHAR} columns, whose stored values are padded with spaces. Spark does
 * this for queries and deletes, but not for the condition of {@code INSERT ... REPLACE WHERE}.
 */
final class CharPadding {
    private CharPadding() {}

    static Filter apply(Filter filter, Schema schema) {
        return filter.map(leaf -> schema.path(leaf.fieldId()).stream()
                .map(Field::type)
                .filter(type -> type.kind() == Type.Kind.CHAR)
                .findFirst()
                .map(type -> padded(leaf, type.precision()))
                .orElse(leaf));
    }

    private static Filter padded(Filter.Leaf leaf, int length) {
        if (leaf instanceof Filter.Compare compare) {
            return new Filter.Compare(leaf.fieldId(), compare.op(), padded(compare.value(), length));
        } else if (leaf instanceof Filter.In in) {
            return new Filter.In(
                    leaf.fieldId(),
                    in.values().stream().map(value -> padded(value, length)).toList(),
                    in.negated());
        }
        return leaf;
    }

    private static Value padded(Value value, int length) {
        String text = StringUtils.stripEnd(new String(((Value.Bytes) value).value(), StandardCharsets.UTF_8), " ");
        return Value.of(text + " ".repeat(Math.max(0, length - text.codePointCount(0, text.length()))));
    }
}
