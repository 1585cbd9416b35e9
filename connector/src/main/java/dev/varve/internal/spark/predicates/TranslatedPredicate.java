package dev.varve.internal.spark.predicates;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.jspecify.annotations.Nullable;

/**
 * A Spark predicate as a {@link Filter}.
 *
 * @param exact whether the filter passes the same rows as the predicate. If not, the filter passes more.
 */
public record TranslatedPredicate(Filter filter, boolean exact) {
    private static final TranslatedPredicate UNKNOWN = new TranslatedPredicate(Filter.all(), false);
    private static final Map<String, Filter.Compare.Op> COMPARISONS = Map.of(
            "<",
            Filter.Compare.Op.LT,
            "<=",
            Filter.Compare.Op.LE,
            ">",
            Filter.Compare.Op.GT,
            ">=",
            Filter.Compare.Op.GE);
    private static final Map<String, String> OPPOSITE = Map.of("<", ">=", "<=", ">", ">", "<=", ">=", "<");
    private static final Map<String, String> MIRRORED =
            Map.of("<", ">", "<=", ">=", ">", "<", ">=", "<=", "=", "=", "<>", "<>", "<=>", "<=>");
    private static final Map<String, Filter.Match.Where> MATCHES = Map.of(
            "STARTS_WITH",
            Filter.Match.Where.START,
            "ENDS_WITH",
            Filter.Match.Where.END,
            "CONTAINS",
            Filter.Match.Where.ANYWHERE);

    /** Translates the conjunction of the predicates. */
    public static TranslatedPredicate of(List<Predicate> predicates, Schema schema, TimeColumns times) {
        TranslatedPredicate all = combine(
                predicates.stream()
                        .map(predicate -> of(predicate, false, schema))
                        .toList(),
                true);
        Integer declared = times.insert();
        return declared == null
                ? all
                : new TranslatedPredicate(
                        all.filter.map(leaf ->
                                leaf.fieldId() == MetadataField.INSERT_TIME.id() ? withFieldId(declared, leaf) : leaf),
                        all.exact);
    }

    /** The column or struct member that Spark names. */
    public static Optional<Field> field(NamedReference reference, Schema schema) {
        String[] names = reference.fieldNames();
        Optional<Field> field = MetadataField.named(names[0])
                .map(MetadataField::field)
                .or(() -> Schema.named(schema.fields(), names[0]));
        for (String name : Arrays.asList(names).subList(1, names.length)) {
            field = field.filter(parent -> parent.type().kind() == Type.Kind.STRUCT)
                    .flatMap(parent -> Schema.named(parent.type().children(), name));
        }
        return field;
    }

    private static TranslatedPredicate of(Expression expression, boolean negated, Schema schema) {
        if (!(expression instanceof Predicate predicate)) {
            return UNKNOWN;
        }
        List<Expression> children = List.of(predicate.children());
        String name = predicate.name();
        return switch (name) {
            case "ALWAYS_TRUE", "ALWAYS_FALSE" ->
                new TranslatedPredicate(name.equals("ALWAYS_TRUE") != negated ? Filter.all() : Filter.none(), true);
            case "NOT" -> of(children.get(0), !negated, schema);
            case "AND", "OR" ->
                combine(
                        children.stream()
                                .map(child -> of(child, negated, schema))
                                .toList(),
                        name.equals("AND") != negated);
            default ->
                children.size() == 2 && children.get(0) instanceof Literal && MIRRORED.containsKey(name)
                        ? leaf(MIRRORED.get(name), List.of(children.get(1), children.get(0)), negated, schema)
                        : leaf(name, children, negated, schema);
        };
    }

    private static TranslatedPredicate combine(List<TranslatedPredicate> parts, boolean all) {
        List<Filter> filters = parts.stream().map(TranslatedPredicate::filter).toList();
        return new TranslatedPredicate(
                all ? Filter.and(filters) : Filter.or(filters), parts.stream().allMatch(TranslatedPredicate::exact));
    }

    private static TranslatedPredicate leaf(String name, List<Expression> children, boolean negated, Schema schema) {
        Optional<Field> found = !children.isEmpty() && children.get(0) instanceof NamedReference reference
                ? field(reference, schema)
                : Optional.empty();
        if (found.isEmpty()) {
            return UNKNOWN;
        }
        Field field = found.get();
        if (name.equals("IS_NULL") || name.equals("IS_NOT_NULL")) {
            // Spark may read only some members of a nested value, and those do not show whether the whole value is
            // NULL.
            return field.type().isOrdered()
                    ? new TranslatedPredicate(new Filter.IsNull(field.id(), name.equals("IS_NULL") == negated), true)
                    : UNKNOWN;
        }
        List<Value> values = new ArrayList<>();
        for (Expression operand : children.subList(1, children.size())) {
            if (!field.type().isOrdered()
                    || !(operand instanceof Literal<?> literal)
                    || !hasMatchingType(literal, field)) {
                return UNKNOWN;
            }
            values.add(SparkValues.of(literal.value()));
        }
        Filter filter = comparison(name, field.id(), values, negated);
        return filter == null ? UNKNOWN : new TranslatedPredicate(filter, true);
    }

    /**
     * Spark casts both sides of a comparison to one type. If the literal has another type, the comparison is left to
     * Spark.
     */
    private static boolean hasMatchingType(Literal<?> literal, Field field) {
        return literal.value() == null
                || literal.dataType().equals(SparkTypes.stored(field.type()))
                || (literal.dataType() instanceof DecimalType && field.type().kind() == Type.Kind.DECIMAL)
                || (field.id() == MetadataField.INSERT_TIME.id()
                        && (literal.dataType() instanceof DateType || literal.dataType() instanceof TimestampNTZType));
    }

    private static @Nullable Filter comparison(String name, int id, List<Value> values, boolean negated) {
        List<Value> present = values.stream().filter(value -> !value.isNull()).toList();
        boolean hasNull = present.size() < values.size();
        if (name.equals("<>")) {
            return comparison("=", id, values, !negated);
        } else if ((name.equals("=") || name.equals("IN")) && !values.isEmpty()) {
            return present.isEmpty() || (negated && hasNull) ? Filter.none() : new Filter.In(id, present, negated);
        } else if (name.equals("<=>")) {
            return hasNull
                    ? new Filter.IsNull(id, negated)
                    : Filter.or(
                            negated ? new Filter.IsNull(id, false) : Filter.none(), new Filter.In(id, values, negated));
        }
        Filter.Compare.Op op = COMPARISONS.get(negated ? OPPOSITE.getOrDefault(name, name) : name);
        Filter.Match.Where where = MATCHES.get(name);
        if (op != null) {
            return hasNull ? Filter.none() : new Filter.Compare(id, op, values.get(0));
        }
        return where != null && values.get(0) instanceof Value.Bytes text
                ? new Filter.Match(id, where, text, negated)
                : null;
    }

    private static Filter withFieldId(int fieldId, Filter.Leaf leaf) {
        if (leaf instanceof Filter.Compare compare) {
            return new Filter.Compare(fieldId, compare.op(), compare.value());
        } else if (leaf instanceof Filter.In in) {
            return new Filter.In(fieldId, in.values(), in.negated());
        }
        return new Filter.IsNull(fieldId, ((Filter.IsNull) leaf).negated());
    }
}
