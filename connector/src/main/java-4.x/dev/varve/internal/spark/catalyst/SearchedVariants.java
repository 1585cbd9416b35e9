package dev.varve.internal.spark.catalyst;

import dev.varve.internal.expressions.VariantTerms;
import dev.varve.internal.expressions.VariantTerms.Kind;
import dev.varve.internal.expressions.VariantTerms.Lookup;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.variant.ObjectExtraction;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;
import org.apache.spark.sql.catalyst.expressions.variant.VariantPathParser$;
import org.apache.spark.sql.catalyst.expressions.variant.VariantPathSegment;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.unsafe.types.VariantVal;
import scala.Option;

/** What a search index needs to know of variants, written for Spark 4. */
public final class SearchedVariants {
    private SearchedVariants() {}

    /** Reports every term of a variant that is not NULL. */
    public static void visit(InternalRow row, int ordinal, VariantTerms.Place root) {
        VariantVal stored = row.getVariant(ordinal);
        visit(new Variant(stored.getValue(), stored.getMetadata()), root);
    }

    /** Empty unless the expression is a cast of a variant, or takes a constant path from one. */
    public static Optional<Lookup<Expression>> lookup(Expression expression) {
        if (expression instanceof Cast cast && cast.child().dataType() instanceof VariantType) {
            return Optional.of(within(cast.child(), List.of()));
        } else if (expression instanceof VariantGet get && get.path() instanceof Literal path && path.value() != null) {
            Option<VariantPathSegment[]> steps =
                    VariantPathParser$.MODULE$.parse(path.value().toString());
            return steps.isEmpty()
                    ? Optional.empty()
                    : Optional.of(within(
                            get.child(),
                            Arrays.stream(steps.get())
                                    .map(step ->
                                            step instanceof ObjectExtraction key ? key.key() : VariantTerms.ELEMENT)
                                    .toList()));
        }
        return Optional.empty();
    }

    private static Lookup<Expression> within(Expression variant, List<String> path) {
        return lookup(variant)
                .map(outer -> new Lookup<>(
                        outer.variant(),
                        Stream.concat(outer.path().stream(), path.stream()).toList()))
                .orElseGet(() -> new Lookup<>(variant, path));
    }

    private static void visit(Variant value, VariantTerms.Place place) {
        switch (value.getType()) {
            case NULL -> {}
            case STRING -> addText(place, Kind.STRING, value.getString());
            case LONG -> addText(place, Kind.INTEGER, Long.toString(value.getLong()));
            case BOOLEAN -> addText(place, Kind.BOOLEAN, Boolean.toString(value.getBoolean()));
            case OBJECT -> {
                place.hasTerm(Kind.OTHER.label());
                for (int i = 0, size = value.objectSize(); i < size; i++) {
                    Variant.ObjectField field = value.getFieldAtIndex(i);
                    visit(field.value, place.step(field.key));
                }
            }
            case ARRAY -> {
                place.hasTerm(Kind.OTHER.label());
                VariantTerms.Place element = place.step(VariantTerms.ELEMENT);
                for (int i = 0, size = value.arraySize(); i < size; i++) {
                    visit(value.getElementAtIndex(i), element);
                }
            }
            default -> place.hasTerm(Kind.OTHER.label());
        }
    }

    private static void addText(VariantTerms.Place place, Kind kind, String text) {
        place.hasTerm(kind.label());
        place.hasTerm(text);
    }
}
