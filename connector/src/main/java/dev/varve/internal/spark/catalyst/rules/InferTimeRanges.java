package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.session.OptimizationSwitches;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Adds to a condition such as {@code to_date(ts) = '2026-03-01'} the range of {@code ts} that it implies, so that a scan can
 * prune by it. The condition itself stays, so the range only has to be wide enough.
 */
final class InferTimeRanges extends Rule<LogicalPlan> {
    /** A longer {@code IN} list gives one range, from its first value to its last. */
    private static final int MAX_RANGES = 64;

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        return OptimizationSwitches.PUSHDOWN.isOn(SparkSession.active())
                ? TableFilters.OF_DATA.rewrite(plan, InferTimeRanges::withRanges)
                : plan;
    }

    private static List<Expression> withRanges(List<Expression> conjuncts) {
        Stream<Expression> ranges = conjuncts.stream()
                .filter(conjunct -> Plans.nodes(conjunct).anyMatch(InferTimeRanges::comparesTimeFunction))
                .flatMap(conjunct -> implied(conjunct).stream())
                .flatMap(range -> Plans.conjuncts(range).stream())
                .filter(range -> !conjuncts.contains(range));
        return Stream.concat(ranges.distinct(), conjuncts.stream()).toList();
    }

    private static boolean comparesTimeFunction(Expression condition) {
        return ComparedValues.of(condition)
                .flatMap(compared -> TimeFunction.of(compared.subject()))
                .isPresent();
    }

    /** A condition that follows from the given one, and only compares columns with constants. */
    private static Optional<Expression> implied(Expression condition) {
        if (condition instanceof And and) {
            return Stream.concat(implied(and.left()).stream(), implied(and.right()).stream())
                    .reduce(And::new);
        } else if (condition instanceof Or or) {
            return implied(or.left()).flatMap(left -> implied(or.right()).map(right -> new Or(left, right)));
        }
        return ComparedValues.of(condition)
                .flatMap(compared -> compared.subject() instanceof Attribute
                        ? Optional.of(condition)
                        : TimeFunction.of(compared.subject())
                                .flatMap(function -> rangesOf(function, compared.ranges())));
    }

    private static Optional<Expression> rangesOf(TimeFunction function, List<ComparedValues.Range> results) {
        List<ComparedValues.Range> few = results.size() <= MAX_RANGES
                ? results
                : List.of(new ComparedValues.Range(
                        results.get(0).lower(),
                        true,
                        results.get(results.size() - 1).upper(),
                        true));
        try {
            return function.inputsFor(few).stream()
                    .map(inputs -> within(function.column(), inputs))
                    .reduce(Or::new);
        } catch (Exception cannotBeEvaluated) {
            return Optional.empty();
        }
    }

    private static Expression within(Attribute column, TimeStep.Inputs inputs) {
        List<Expression> ends = new ArrayList<>();
        if (inputs.from() != Long.MIN_VALUE) {
            ends.add(new GreaterThanOrEqual(column, literal(inputs.from(), column)));
        }
        if (inputs.to() != Long.MAX_VALUE) {
            ends.add(new LessThan(column, literal(inputs.to() + 1, column)));
        }
        return ends.stream().reduce(And::new).orElseGet(() -> new IsNotNull(column));
    }

    private static Literal literal(long value, Attribute column) {
        return new Literal(TimeStep.internal(value, column.dataType()), column.dataType());
    }
}
