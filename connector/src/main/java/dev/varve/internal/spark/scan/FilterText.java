package dev.varve.internal.spark.scan;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.stream.Collectors;

/** Formats a filter for {@code EXPLAIN}. */
record FilterText(Schema schema) {
    private static final int LISTED_VALUES = 5;

    /** The filter after ", where", or nothing if it is empty. Hints only repeat other conjuncts. */
    String whereClause(Filter filter) {
        Filter shown = Filter.and(
                filter.conjuncts().stream().filter(each -> !each.isHint()).toList());
        return shown.isAll() ? "" : ", where " + of(shown);
    }

    String name(int fieldId) {
        return path(fieldId).stream().map(Field::name).collect(Collectors.joining("."));
    }

    private String of(Filter filter) {
        if (filter instanceof Filter.Leaf leaf) {
            List<Field> path = path(leaf.fieldId());
            return name(leaf.fieldId()) + " "
                    + condition(leaf, path.get(path.size() - 1).type());
        } else if (filter instanceof Filter.Opaque opaque) {
            return opaque.sql();
        } else if (filter instanceof Filter.Or or) {
            return or.isNone()
                    ? "false"
                    : or.parts().stream().map(this::of).collect(Collectors.joining(" OR ", "(", ")"));
        }
        return filter.conjuncts().stream().map(this::of).collect(Collectors.joining(" AND "));
    }

    private List<Field> path(int fieldId) {
        return MetadataField.withId(fieldId)
                .map(field -> List.of(field.field()))
                .orElseGet(() -> schema.path(fieldId));
    }

    private static String condition(Filter.Leaf leaf, Type type) {
        if (leaf instanceof Filter.Compare compare) {
            return (compare.op().accepts(-1) ? "<" : ">")
                    + (compare.op().accepts(0) ? "= " : " ")
                    + text(compare.value(), type);
        } else if (leaf instanceof Filter.In in) {
            String values = in.values().stream()
                    .limit(LISTED_VALUES)
                    .map(value -> text(value, type))
                    .collect(Collectors.joining(", "));
            return (in.negated() ? "NOT IN (" : "IN (")
                    + values
                    + (in.values().size() > LISTED_VALUES ? ", ...)" : ")");
        } else if (leaf instanceof Filter.Match match) {
            return (match.negated() ? "NOT LIKE " : "LIKE ")
                    + (match.where() == Filter.Match.Where.START ? "" : "%")
                    + match.text()
                    + (match.where() == Filter.Match.Where.END ? "" : "%");
        }
        return ((Filter.IsNull) leaf).negated() ? "IS NOT NULL" : "IS NULL";
    }

    /** A decimal is printed without its column's type, because a value in a filter need not fit that type. */
    private static String text(Value value, Type type) {
        return value instanceof Value.Dec decimal ? decimal.value().toPlainString() : SparkValues.text(value, type);
    }
}
