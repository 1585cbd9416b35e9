package dev.varve.internal.expressions;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;

/**
 * What a cell must hold in order to pass a condition, in a form that a search index can look up. A cell that holds it may
 * still fail the condition.
 */
public sealed interface SearchQuery extends Serializable {
    record AllOf(List<SearchQuery> parts) implements SearchQuery {}

    record AnyOf(List<SearchQuery> parts) implements SearchQuery {}

    /**
     * A string must contain these bytes.
     *
     * @param atStart whether they must be the string's first
     * @param atEnd whether they must be its last
     * @param ignoreCase whether the string is put into lower or upper case before it is compared
     */
    record Text(Value.Bytes text, boolean atStart, boolean atEnd, boolean ignoreCase) implements SearchQuery {}

    /**
     * A list, map or variant must have this term. A list has one for each element. A map has one for each key, and one for
     * each key followed by its value. For the terms of a variant, see {@link VariantTerms}.
     */
    record Term(List<Value.Bytes> parts) implements SearchQuery {}

    /** Asks for nothing, so it rules out no cell. */
    static SearchQuery anything() {
        return new AllOf(List.of());
    }

    static SearchQuery allOf(List<SearchQuery> parts) {
        List<SearchQuery> asked =
                parts.stream().filter(part -> !part.isAnything()).toList();
        return asked.size() == 1 ? asked.get(0) : new AllOf(asked);
    }

    static SearchQuery anyOf(List<SearchQuery> parts) {
        if (parts.stream().anyMatch(SearchQuery::isAnything)) {
            return anything();
        }
        return parts.size() == 1 ? parts.get(0) : new AnyOf(List.copyOf(parts));
    }

    default boolean isAnything() {
        return this instanceof AllOf all && all.parts.isEmpty();
    }

    /** How many texts or terms the query has. */
    default int texts() {
        if (this instanceof AllOf all) {
            return all.parts.stream().mapToInt(SearchQuery::texts).sum();
        }
        return this instanceof AnyOf any
                ? any.parts.stream().mapToInt(SearchQuery::texts).sum()
                : 1;
    }

    /** This query as a filter on a field. */
    default Filter on(int fieldId) {
        return isAnything() ? Filter.all() : new Filter.Search(fieldId, this);
    }
}
