package dev.varve.internal.spark.catalyst;

import dev.varve.internal.expressions.VariantTerms;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** What a search index needs to know of variants, written for Spark 3.5, which has none. */
public final class SearchedVariants {
    private SearchedVariants() {}

    /** Never called: a table with a variant column is refused when its schema is translated. */
    @SuppressWarnings("DoNotCallSuggester")
    public static void visit(InternalRow row, int ordinal, VariantTerms.Place root) {
        throw new IllegalStateException("Spark 3.5 has no variant type");
    }

    public static Optional<VariantTerms.Lookup<Expression>> lookup(Expression expression) {
        return Optional.empty();
    }
}
