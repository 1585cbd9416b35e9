package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SizeBasedWindowFunction;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/**
 * A filter that keeps only the first rows of each of a window's partitions, as {@code row_number() OVER (...) <= 3} does.
 *
 * @param function {@code row_number}, {@code rank} or {@code dense_rank}
 */
record RankLimit(Expression function, int limit) {
    /**
     * The tightest limit that a condition on a window's output implies. Empty if there is none, or if another function of
     * the window could tell that later rows are missing.
     */
    static Optional<RankLimit> of(Expression condition, Window window) {
        List<RankLimit> limits = new ArrayList<>();
        for (NamedExpression output : ScalaCollections.list(window.windowExpressions())) {
            if (!(output instanceof Alias alias
                    && alias.child() instanceof WindowExpression call
                    && looksOnlyBack(call))) {
                return Optional.empty();
            }
            Expression function = call.windowFunction();
            long limit = greatest(alias.toAttribute(), condition);
            if ((function instanceof RowNumber || function instanceof Rank || function instanceof DenseRank)
                    && limit > 0
                    && limit < Integer.MAX_VALUE) {
                limits.add(new RankLimit(function, (int) limit));
            }
        }
        return limits.stream()
                .min(Comparator.comparingInt(RankLimit::limit)
                        .thenComparing(each -> !(each.function instanceof RowNumber)));
    }

    /** Whether a function's result for a row depends on no later row. */
    private static boolean looksOnlyBack(WindowExpression call) {
        return !(call.windowFunction() instanceof SizeBasedWindowFunction)
                && call.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame
                && frame.frameType() == RowFrame$.MODULE$
                && (frame.upper() instanceof CurrentRow$ || number(frame.upper()) <= 0);
    }

    /** The greatest rank that passes a condition; {@link Long#MAX_VALUE} if there is no such bound. */
    private static long greatest(Attribute rank, Expression condition) {
        if (condition instanceof And and) {
            return Math.min(greatest(rank, and.left()), greatest(rank, and.right()));
        } else if (condition instanceof Or or) {
            return Math.max(greatest(rank, or.left()), greatest(rank, or.right()));
        }
        return ComparedValues.of(condition)
                .filter(compared -> compared.subject().semanticEquals(rank))
                .map(compared -> compared.ranges().stream()
                        .mapToLong(range -> range.upper() instanceof Value.Int upper
                                ? Math.max(0, upper.value()) - (range.includesUpper() ? 0 : 1)
                                : Long.MAX_VALUE)
                        .max()
                        .orElse(0))
                .orElse(Long.MAX_VALUE);
    }

    private static long number(Expression boundary) {
        return boundary instanceof Literal literal && literal.value() instanceof Integer rows ? rows : Long.MAX_VALUE;
    }
}
