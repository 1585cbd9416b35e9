package dev.varve.internal.spark.predicates;

import dev.varve.internal.config.SearchColumns;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.SearchQuery;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Value;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.GeneralScalarExpression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;

/** Translates the predicates that Spark pushes down into questions for a table's search indexes. */
public record SearchPredicates(TableState table, List<Integer> searchFields) {
    private static final Set<String> CASE_CHANGES = Set.of("LOWER", "UPPER");

    public static SearchPredicates of(TableState table) {
        return new SearchPredicates(table, SearchColumns.fieldIds(table.definition()));
    }

    /** The conjuncts of a translation that a search index has a part in. */
    public static Filter searchingPart(Filter translation) {
        return Filter.and(
                translation.conjuncts().stream().filter(Filter::searches).toList());
    }

    /** A filter that every row of the predicate passes. Its tests of search columns are {@link Filter.Search} leaves. */
    public Filter translate(Predicate predicate) {
        if (searchFields.isEmpty()) {
            return Filter.all();
        } else if (predicate.name().equals("AND") || predicate.name().equals("OR")) {
            List<Filter> parts = Arrays.stream(predicate.children())
                    .map(child -> child instanceof Predicate part ? translate(part) : Filter.all())
                    .toList();
            return predicate.name().equals("AND") ? Filter.and(parts) : Filter.or(parts);
        }
        Expression[] operands = Arrays.stream(predicate.children())
                .map(SearchPredicates::withoutCaseChange)
                .toArray(Expression[]::new);
        boolean ignoreCase = Arrays.stream(predicate.children()).anyMatch(SearchPredicates::changesCase);
        return TranslatedPredicate.of(
                        List.of(ignoreCase ? new Predicate(predicate.name(), operands) : predicate),
                        table.schema(),
                        table.structure().timeColumns())
                .filter()
                .map(leaf -> {
                    Filter search = searchFields.contains(leaf.fieldId())
                            ? queryFor(leaf, ignoreCase).on(leaf.fieldId())
                            : Filter.all();
                    return search.isAll() && !ignoreCase ? leaf : search;
                });
    }

    private static boolean changesCase(Expression operand) {
        return operand instanceof GeneralScalarExpression call && CASE_CHANGES.contains(call.name());
    }

    /** Leaves a call on a constant as it is, so that it is not mistaken for that constant. */
    private static Expression withoutCaseChange(Expression operand) {
        return changesCase(operand) && operand.references().length > 0
                ? withoutCaseChange(operand.children()[0])
                : operand;
    }

    private static SearchQuery queryFor(Filter.Leaf leaf, boolean ignoreCase) {
        if (leaf instanceof Filter.In in && !in.negated()) {
            return SearchQuery.anyOf(in.values().stream()
                    .<SearchQuery>map(value -> new SearchQuery.Text((Value.Bytes) value, true, true, ignoreCase))
                    .toList());
        } else if (leaf instanceof Filter.Match match && !match.negated()) {
            return new SearchQuery.Text(
                    match.text(),
                    match.where() == Filter.Match.Where.START,
                    match.where() == Filter.Match.Where.END,
                    ignoreCase);
        }
        return SearchQuery.anything();
    }
}
