package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.LikeLiterals;
import dev.varve.internal.expressions.RegexLiterals;
import dev.varve.internal.expressions.SearchQuery;
import dev.varve.internal.expressions.VariantTerms;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.catalyst.SearchedVariants;
import dev.varve.internal.spark.predicates.SearchPredicates;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetMapValue;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.LikeAll;
import org.apache.spark.sql.catalyst.expressions.LikeAny;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MultiLikeBase;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.RLike;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Translates Catalyst conditions on a scan's columns into questions for its search indexes. Every row that passes a condition
 * passes its translation. What is not understood becomes {@link Filter#all()}.
 */
record SearchConditions(ScanChain chain, SearchPredicates predicates) {
    private static final List<DataType> INTEGERS =
            List.of(DataTypes.ByteType, DataTypes.ShortType, DataTypes.IntegerType, DataTypes.LongType);

    private interface PatternParser {
        SearchQuery literalsOf(String pattern, boolean ignoreCase);
    }

    Filter translate(Expression condition) {
        if (condition instanceof And and) {
            return Filter.and(translate(and.left()), translate(and.right()));
        } else if (condition instanceof Or or) {
            return Filter.or(translate(or.left()), translate(or.right()));
        }
        return pattern(condition)
                .or(() -> equality(condition))
                .or(() -> membership(condition))
                .or(() -> Plans.pushable(condition).map(predicates::translate))
                .orElse(Filter.all());
    }

    private Optional<Filter> pattern(Expression condition) {
        if (condition instanceof Like like) {
            return string(like.right())
                    .flatMap(pattern -> matching(
                            like.left(),
                            pattern,
                            (text, ignoreCase) -> LikeLiterals.of(text, like.escapeChar(), ignoreCase)));
        } else if (condition instanceof RLike regex) {
            return string(regex.right()).flatMap(pattern -> matching(regex.left(), pattern, RegexLiterals::of));
        } else if (condition instanceof LikeAny || condition instanceof LikeAll) {
            MultiLikeBase like = (MultiLikeBase) condition;
            List<Filter> each = ScalaCollections.list(like.patterns()).stream()
                    .filter(Objects::nonNull)
                    .map(pattern -> matching(
                                    like.child(),
                                    new Value.Bytes(pattern.getBytes()),
                                    (text, ignoreCase) -> LikeLiterals.of(text, '\\', ignoreCase))
                            .orElse(Filter.all()))
                    .toList();
            return Optional.of(condition instanceof LikeAny ? Filter.or(each) : Filter.and(each));
        }
        return Optional.empty();
    }

    private Optional<Filter> matching(Expression subject, Value.Bytes pattern, PatternParser parser) {
        Expression stored = withoutCaseChange(subject);
        return search(stored, Type.Kind.STRING, parser.literalsOf(pattern.toString(), !stored.equals(subject)));
    }

    private static Expression withoutCaseChange(Expression text) {
        return text instanceof Lower || text instanceof Upper
                ? withoutCaseChange(text.children().head())
                : text;
    }

    /** {@code =} and {@code IN} on a value within a map or a variant. */
    private Optional<Filter> equality(Expression condition) {
        if (condition instanceof EqualTo || condition instanceof EqualNullSafe) {
            BinaryComparison equal = (BinaryComparison) condition;
            return equalToLiterals(equal.left(), List.of(equal.right()))
                    .or(() -> equalToLiterals(equal.right(), List.of(equal.left())));
        } else if (condition instanceof In in) {
            return equalToLiterals(in.value(), ScalaCollections.list(in.list()));
        } else if (condition instanceof InSet in) {
            return equalTo(
                    in.child(),
                    ScalaCollections.list(in.hset().toSeq()).stream().filter(Objects::nonNull));
        }
        // Spark simplifies a comparison with TRUE to its other side.
        return equalTo(condition, Stream.of(true));
    }

    private Optional<Filter> equalToLiterals(Expression subject, List<Expression> values) {
        return values.stream()
                        .allMatch(value -> value instanceof Literal literal
                                && literal.value() != null
                                && value.dataType().equals(subject.dataType()))
                ? equalTo(subject, values.stream().map(value -> ((Literal) value).value()))
                : Optional.empty();
    }

    private Optional<Filter> equalTo(Expression subject, Stream<Object> values) {
        List<Value.Bytes> texts = values.map(
                        value -> value instanceof UTF8String text ? text : UTF8String.fromString(value.toString()))
                .map(text -> new Value.Bytes(text.getBytes()))
                .toList();
        return inMap(
                        subject,
                        key -> SearchQuery.anyOf(
                                texts.stream().map(text -> term(key, text)).toList()))
                .or(() -> SearchedVariants.lookup(subject)
                        .flatMap(lookup -> kindOf(subject.dataType())
                                .flatMap(kind -> search(
                                        lookup.variant(),
                                        Type.Kind.VARIANT,
                                        VariantTerms.equalTo(lookup.path(), kind, texts)))));
    }

    /** Empty for a string with a collation, which can equal a string of other bytes. */
    private static Optional<VariantTerms.Kind> kindOf(DataType type) {
        if (type instanceof org.apache.spark.sql.types.StringType) {
            return Optional.of(VariantTerms.Kind.STRING).filter(unused -> type.equals(DataTypes.StringType));
        } else if (INTEGERS.contains(type)) {
            return Optional.of(VariantTerms.Kind.INTEGER);
        }
        return Optional.of(type.equals(DataTypes.BooleanType) ? VariantTerms.Kind.BOOLEAN : VariantTerms.Kind.OTHER);
    }

    /** {@code array_contains}, {@code map_contains_key}, and {@code IS NOT NULL} on a map's value. */
    private Optional<Filter> membership(Expression condition) {
        if (condition instanceof ArrayContains contains) {
            return string(contains.right())
                    .flatMap(text -> contains.left() instanceof MapKeys keys
                            ? search(keys.child(), Type.Kind.MAP, term(text))
                            : search(contains.left(), Type.Kind.LIST, term(text)));
        }
        return condition instanceof IsNotNull present
                ? inMap(present.child(), SearchConditions::term)
                : Optional.empty();
    }

    /** Empty unless the expression takes the value of a constant key from a map that is a search column. */
    private Optional<Filter> inMap(Expression lookup, Function<Value.Bytes, SearchQuery> queryForKey) {
        if (!(lookup instanceof GetMapValue || lookup instanceof ElementAt)) {
            return Optional.empty();
        }
        return string(lookup.children().apply(1))
                .flatMap(key -> search(lookup.children().head(), Type.Kind.MAP, queryForKey.apply(key)));
    }

    /** Empty unless the expression is a search column of this kind. */
    private Optional<Filter> search(Expression column, Type.Kind kind, SearchQuery query) {
        return field(column)
                .filter(field -> predicates.searchFields().contains(field.id()))
                .filter(field ->
                        (field.type().isText() ? Type.Kind.STRING : field.type().kind()) == kind)
                .map(field -> query.on(field.id()));
    }

    private Optional<Field> field(Expression expression) {
        if (expression instanceof GetStructField member) {
            return field(member.child()).map(struct -> struct.type().children().get(member.ordinal()));
        }
        return expression instanceof AttributeReference attribute ? chain.scanned(attribute) : Optional.empty();
    }

    private static Optional<Value.Bytes> string(Expression expression) {
        return expression instanceof Literal literal
                        && literal.dataType().equals(DataTypes.StringType)
                        && literal.value() instanceof UTF8String text
                ? Optional.of(new Value.Bytes(text.getBytes()))
                : Optional.empty();
    }

    private static SearchQuery term(Value.Bytes... parts) {
        return new SearchQuery.Term(List.of(parts));
    }
}
