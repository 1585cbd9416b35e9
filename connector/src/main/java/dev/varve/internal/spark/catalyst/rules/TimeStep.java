package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Value;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;

/**
 * One function of a time, such as {@code date_trunc('day', x)}, whose result does not fall as its input rises. Varve does
 * not know what the function computes: it has Spark evaluate it, and searches for the inputs that give a result.
 *
 * <p>A result can fall a little where a time zone's offset changes, or where adding months cuts a month short. The
 * <b>slack</b> at an input is a distance such that inputs which are further apart than that are still in order.
 *
 * @param function reads its input from the first column of a row
 * @param first the least input that is searched
 * @param last the greatest input that is searched
 * @param zones the time zones that the function may use
 * @param addsMonths whether the function may add months to a timestamp
 */
record TimeStep(
        Expression function, DataType inputType, long first, long last, List<ZoneId> zones, boolean addsMonths) {
    private static final long DAY = TimeUnit.DAYS.toMicros(1);

    /** In every time zone, the year of these days has four digits. */
    private static final long FIRST_DAY = LocalDate.of(1, 1, 3).toEpochDay();

    private static final long LAST_DAY = LocalDate.of(9999, 12, 29).toEpochDay();

    /** A month loses up to three days, and no zone has changed its offset by more than one. */
    private static final long MONTH_SLACK = 6 * DAY;

    private static final Duration NEAR = Duration.ofDays(3);

    /** The inputs from {@code from} to {@code to} inclusive. The least and the greatest long leave an end open. */
    record Inputs(long from, long to) {
        ComparedValues.Range asRange() {
            return new ComparedValues.Range(
                    from == Long.MIN_VALUE ? null : Value.of(from),
                    true,
                    to == Long.MAX_VALUE ? null : Value.of(to),
                    true);
        }
    }

    static boolean isTimestamp(DataType type) {
        return type instanceof TimestampType || type instanceof TimestampNTZType;
    }

    static boolean isTime(DataType type) {
        return isTimestamp(type) || type instanceof DateType;
    }

    /** The inputs that are searched for a function of a date or a timestamp. */
    static Inputs usualTimes(DataType type) {
        return type instanceof DateType ? new Inputs(FIRST_DAY, LAST_DAY) : new Inputs(FIRST_DAY * DAY, LAST_DAY * DAY);
    }

    /** The object that stands for a time or an integer in Spark's rows. */
    static Object internal(long value, DataType type) {
        return type instanceof DateType || type instanceof IntegerType
                ? (Object) Math.toIntExact(value)
                : (Object) value;
    }

    /** Throws if Spark's function does, or if it returns NULL. */
    Value apply(long input) {
        return SparkValues.of(Objects.requireNonNull(
                function.eval(new GenericInternalRow(new Object[] {internal(input, inputType)}))));
    }

    /** Returns inputs that include every one whose result is in the range. */
    Inputs inputsFor(ComparedValues.Range results) {
        long from = Long.MIN_VALUE;
        long to = Long.MAX_VALUE;
        if (results.startsAfter(apply(first))) {
            long crossing = firstWhere(result -> !results.startsAfter(result));
            from = crossing - slack(crossing);
        }
        if (results.endsBefore(apply(last))) {
            long crossing = firstWhere(results::endsBefore);
            to = crossing - 1 + slack(crossing);
        }
        return new Inputs(from, to);
    }

    /** The inputs for which the results are not in order. As text, a year of five digits sorts before one of four. */
    List<Inputs> unorderedInputs() {
        return function.dataType() instanceof StringType
                ? List.of(new Inputs(Long.MIN_VALUE, first - 1), new Inputs(last + 1, Long.MAX_VALUE))
                : List.of();
    }

    /** Bounds of the results for the inputs from {@code from} to {@code to}. Empty if these are not all searched inputs. */
    Optional<ValueBounds> resultsFor(long from, long to) {
        if (from < first || to > last) {
            return Optional.empty();
        }
        return Optional.of(new ValueBounds(apply(from - slack(from)), apply(to + slack(to)), false, true));
    }

    /** An input whose result passes the test, while that of the input before it does not. It may be one past the last. */
    private long firstWhere(Predicate<Value> test) {
        long low = first;
        for (long high = last + 1; low < high; ) {
            long middle = low + (high - low) / 2;
            if (test.test(apply(middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private long slack(long input) {
        if (!isTimestamp(inputType)) {
            return 0;
        } else if (addsMonths) {
            return MONTH_SLACK;
        }
        long shifts = shiftsNear(input);
        if (isTimestamp(function.dataType()) && apply(input) instanceof Value.Int result) {
            shifts += shiftsNear(result.value());
        }
        return shifts;
    }

    /** By how many microseconds, in all, the zones change their offsets around a time. */
    private long shiftsNear(long micros) {
        Instant time = Micros.instant(micros);
        long seconds = 0;
        for (ZoneId zone : zones) {
            ZoneRules rules = zone.getRules();
            for (ZoneOffsetTransition change = rules.nextTransition(time.minus(NEAR));
                    change != null && change.getInstant().isBefore(time.plus(NEAR));
                    change = rules.nextTransition(change.getInstant())) {
                seconds += change.getDuration().abs().toSeconds();
            }
        }
        return TimeUnit.SECONDS.toMicros(seconds);
    }
}
