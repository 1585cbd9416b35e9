package dev.varve.internal.spark.catalyst.rules;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.parquet.SimpleCasts;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.VariantPart;
import dev.varve.internal.types.VariantPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.variant.ArrayExtraction;
import org.apache.spark.sql.catalyst.expressions.variant.ObjectExtraction;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;
import org.apache.spark.sql.catalyst.expressions.variant.VariantPathParser;
import org.apache.spark.sql.catalyst.expressions.variant.VariantPathSegment;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.VariantType;
import scala.Option;

/**
 * Rewrites expressions to read {@link VariantPart}s, and collects the columns of those parts. For example, {@code
 * variant_get(v, '$.a', 'int')} becomes {@code coalesce(typed, variant_get(untyped, '$', 'int'))}. Spark's own expression thus
 * stays where it was, and decides every cast that could fail or that depends on a time zone.
 */
final class PathColumns {
    private static final Type VARIANT = Type.of(Type.Kind.VARIANT);

    /** A {@code VARIANT} column, and the schema of its table. */
    record Source(Schema schema, Field column) {}

    private record Location(ExprId variant, Source source, VariantPath path) {}

    private record Column(ExprId variant, Field field, AttributeReference attribute) {}

    private final List<Column> columns = new ArrayList<>();

    /** A copy with only the parts of these variants. */
    PathColumns only(Set<ExprId> variants) {
        PathColumns copy = new PathColumns();
        columnsOf(variants).forEach(copy.columns::add);
        return copy;
    }

    List<AttributeReference> attributesOf(Set<ExprId> variants) {
        return columnsOf(variants).map(Column::attribute).toList();
    }

    List<Field> fieldsOf(Set<ExprId> variants) {
        return columnsOf(variants).map(Column::field).toList();
    }

    /** Rewrites a node's uses of these variants, and adds the parts that it then reads. */
    LogicalPlan rewrite(LogicalPlan node, Map<ExprId, Source> variants) {
        if (variants.isEmpty()) {
            return node;
        }
        return (LogicalPlan) node.mapExpressions(
                expression -> node instanceof Filter || node instanceof org.apache.spark.sql.catalyst.plans.logical.Join
                        ? rewriteCondition(expression, variants)
                        : rewrite(expression, variants, true));
    }

    /**
     * Spark tests a conjunct {@code x IS NOT NULL} after the others if {@code x} is NULL whenever its input is. Then the others
     * guard it against errors. A {@code coalesce} would lose that property, so it is used only if {@code x} cannot fail.
     */
    private Expression rewriteCondition(Expression condition, Map<ExprId, Source> variants) {
        if (condition instanceof And) {
            return condition.mapChildren(conjunct -> rewriteCondition(conjunct, variants));
        }
        return rewrite(
                condition, variants, !(condition instanceof IsNotNull test) || cannotFail(test.child(), variants));
    }

    private static boolean cannotFail(Expression expression, Map<ExprId, Source> variants) {
        if (expression instanceof VariantGet get) {
            return (!get.failOnError() || get.dataType().equals(DataTypes.StringType))
                    && locate(get.child(), variants).isPresent();
        }
        return expression instanceof Cast cast
                && cast.dataType().equals(DataTypes.StringType)
                && locate(cast.child(), variants).isPresent();
    }

    private Expression rewrite(Expression expression, Map<ExprId, Source> variants, boolean mayCoalesce) {
        Optional<Expression> rewritten = Optional.empty();
        if (expression instanceof VariantGet get) {
            rewritten = follow(get, variants)
                    .flatMap(location -> read(
                            location,
                            get,
                            List.of(Literal.create("$", get.path().dataType())),
                            mayCoalesce));
        } else if (expression instanceof Cast cast) {
            rewritten =
                    locate(cast.child(), variants).flatMap(location -> read(location, cast, List.of(), mayCoalesce));
        } else if (expression instanceof IsNotNull test && test.child() instanceof AttributeReference) {
            rewritten = locate(test.child(), variants).map(this::isPresent);
        } else if (expression instanceof IsNull test && test.child() instanceof AttributeReference) {
            rewritten = locate(test.child(), variants).map(location -> new Not(isPresent(location)));
        }
        return rewritten.orElseGet(() -> expression.mapChildren(child -> rewrite(child, variants, mayCoalesce)));
    }

    /** An outer join may make the part NULL. */
    private Expression isPresent(Location location) {
        return new EqualNullSafe(attribute(location, VariantPart.PRESENCE), Literal.TrueLiteral());
    }

    /**
     * Replaces an expression that casts the value at a location. Empty if it needs the whole variant anyway.
     *
     * @param otherChildren the children of {@code cast} after the variant, for a variant that is the value itself
     */
    private Optional<Expression> read(
            Location location, Expression cast, List<Expression> otherChildren, boolean mayCoalesce) {
        Type wanted = mayCoalesce ? simpleType(cast.dataType()) : VARIANT;
        if (wanted.equals(VARIANT) && location.path.steps().isEmpty()) {
            return Optional.empty();
        }
        VariantPart part = new VariantPart(location.path, wanted, VariantPart.Role.UNTYPED);
        List<Expression> children = new ArrayList<>(otherChildren);
        children.add(0, attribute(location, part));
        Expression bySpark = cast.withNewChildren(ScalaCollections.of(children));
        return Optional.of(
                wanted.equals(VARIANT)
                        ? bySpark
                        : new Coalesce(ScalaCollections.of(
                                List.of(attribute(location, part.withRole(VariantPart.Role.TYPED)), bySpark))));
    }

    /** The type as the reader knows it, or {@code VARIANT} if the reader casts nothing to it. */
    private static Type simpleType(DataType type) {
        try {
            Type known = SparkTypes.type("", type);
            return SimpleCasts.canGive(known) && SparkTypes.stored(known).equals(type) ? known : VARIANT;
        } catch (VarveException notStorable) {
            return VARIANT;
        }
    }

    /** The place that an expression of the type {@code VARIANT} stands for. */
    private static Optional<Location> locate(Expression expression, Map<ExprId, Source> variants) {
        if (expression instanceof AttributeReference attribute) {
            return Optional.ofNullable(variants.get(attribute.exprId()))
                    .map(source -> new Location(attribute.exprId(), source, VariantPath.ROOT));
        }
        return expression instanceof VariantGet get && get.dataType() instanceof VariantType
                ? follow(get, variants)
                : Optional.empty();
    }

    private static Optional<Location> follow(VariantGet get, Map<ExprId, Source> variants) {
        return locate(get.child(), variants)
                .flatMap(start -> steps(get.path())
                        .map(steps -> new Location(start.variant, start.source, start.path.then(steps))));
    }

    /** Empty if the path is not constant, is not valid, or has a key that is not plain. */
    private static Optional<List<VariantPath.Step>> steps(Expression path) {
        Option<VariantPathSegment[]> parsed;
        try {
            parsed = path instanceof Literal text && text.value() != null
                    ? VariantPathParser.parse(text.value().toString())
                    : Option.empty();
        } catch (NumberFormatException hugeIndex) {
            return Optional.empty();
        }
        if (parsed.isEmpty()) {
            return Optional.empty();
        }
        List<VariantPath.Step> steps = new ArrayList<>();
        for (VariantPathSegment segment : parsed.get()) {
            if (segment instanceof ObjectExtraction field && VariantPath.isPlain(field.key())) {
                steps.add(new VariantPath.Key(field.key()));
            } else if (segment instanceof ArrayExtraction element) {
                steps.add(new VariantPath.Index(element.index()));
            } else {
                return Optional.empty();
            }
        }
        return Optional.of(steps);
    }

    private AttributeReference attribute(Location location, VariantPart part) {
        for (Column column : columns) {
            if (column.variant.equals(location.variant) && part.equals(column.field.part())) {
                return column.attribute;
            }
        }
        Field field = part.of(location.source.column, name(location, part));
        AttributeReference attribute = new AttributeReference(
                field.name(),
                SparkTypes.stored(field.type()),
                true,
                Metadata.empty(),
                NamedExpression.newExprId(),
                ScalaCollections.of(List.<String>of()));
        columns.add(new Column(location.variant, field, attribute));
        return attribute;
    }

    /** A name such as {@code body:user.id}, which no column of the table has. */
    private String name(Location location, VariantPart part) {
        String name =
                location.source.column.name() + ":" + part.path().toString().replaceFirst("^\\$\\.?", "")
                        + switch (part.role()) {
                            case TYPED -> "";
                            case UNTYPED -> "(untyped)";
                            case PRESENCE -> "(present)";
                        };
        List<Field> taken = Stream.concat(
                        location.source.schema.fields().stream(), fieldsOf(Set.of(location.variant)).stream())
                .toList();
        while (Schema.named(taken, name).isPresent()) {
            name += "_";
        }
        return name;
    }

    private Stream<Column> columnsOf(Set<ExprId> variants) {
        return columns.stream().filter(column -> variants.contains(column.variant));
    }
}
