package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Value;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ConvertTimezone;
import org.apache.spark.sql.catalyst.expressions.DateFormatClass;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FromUnixTime;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.SecondsToTimestamp;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TimestampAdd;
import org.apache.spark.sql.catalyst.expressions.UTCTimestamp;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.CalendarInterval;

/**
 * An expression such as {@code year(ts + INTERVAL 1 HOUR)}, which rises with one date or timestamp column.
 *
 * @param steps the functions, beginning with the one that is applied to the column
 */
record TimeFunction(Attribute column, List<TimeStep> steps) {
    /** These rise with their one argument that is not a constant. Some of the classes exist in only some Spark versions. */
    private static final Set<String> RISING = Set.of(
            "TruncTimestamp",
            "TruncDate",
            "Year",
            "LastDay",
            "UnixDate",
            "UnixSeconds",
            "UnixMillis",
            "UnixMicros",
            "UnixTimestamp",
            "ToUnixTimestamp",
            "FromUTCTimestamp",
            "ToUTCTimestamp",
            "ConvertTimezone",
            "TimeAdd",
            "TimestampAddInterval",
            "TimestampAddYMInterval",
            "TimestampAdd",
            "DateAdd",
            "DateSub",
            "DateAddYMInterval",
            "AddMonths");

    /** These rise with a number. */
    private static final Set<String> FROM_NUMBER =
            Set.of("SecondsToTimestamp", "MillisToTimestamp", "MicrosToTimestamp");

    /** Fields of fixed width from the year down, between which and after which there is only constant text. */
    private static final Pattern SORTABLE_FORMAT = Pattern.compile(
            "yyyy(~MM(~dd(~HH(~mm(~ss(~S{1,6})?)?)?)?)?)?~".replace("~", "(?:[-/ :._0-9]|'[A-Za-z]+')*"));

    /** Empty for a column by itself, and for any expression that is not known to rise. */
    static Optional<TimeFunction> of(Expression expression) {
        try {
            return parse(expression).filter(function -> !function.steps.isEmpty());
        } catch (Exception cannotBeEvaluated) {
            // Spark raises the same error if a row makes it due.
            return Optional.empty();
        }
    }

    /** The values of the column for which the result may be in one of the ranges. */
    List<TimeStep.Inputs> inputsFor(List<ComparedValues.Range> results) {
        List<ComparedValues.Range> ranges = results;
        List<TimeStep.Inputs> inputs = List.of();
        for (int i = steps.size() - 1; i >= 0; i--) {
            TimeStep step = steps.get(i);
            inputs = Stream.concat(ranges.stream().map(step::inputsFor), step.unorderedInputs().stream())
                    .toList();
            ranges = inputs.stream().map(TimeStep.Inputs::asRange).toList();
        }
        return inputs;
    }

    /** Whether the result is the same for all values of the column that are within these bounds. */
    boolean isConstant(ValueBounds column) {
        ValueBounds bounds = column;
        for (TimeStep step : steps) {
            if (bounds.constant().isPresent()) {
                return true;
            } else if (bounds.hasNull()
                    || !(bounds.lower() instanceof Value.Int from && bounds.upper() instanceof Value.Int to)) {
                return false;
            } else {
                bounds = step.resultsFor(from.value(), to.value()).orElseGet(ValueBounds::unknown);
            }
        }
        return bounds.constant().isPresent();
    }

    private static Optional<TimeFunction> parse(Expression expression) {
        if (expression instanceof Attribute column) {
            return Optional.of(new TimeFunction(column, List.of()))
                    .filter(unused -> TimeStep.isTime(column.dataType()));
        } else if (expression instanceof FromUnixTime text) {
            return parse(new DateFormatClass(new SecondsToTimestamp(text.sec()), text.format(), text.timeZoneId()));
        }
        List<Expression> varying = ScalaCollections.stream(expression.children())
                .filter(child -> !(child instanceof Literal))
                .toList();
        return varying.size() == 1 && rises(expression, varying.get(0).dataType())
                ? parse(varying.get(0))
                        .flatMap(inner -> inner.then(expression, varying.get(0).dataType()))
                : Optional.empty();
    }

    private static boolean rises(Expression function, DataType input) {
        String name = function.getClass().getSimpleName();
        boolean isNumber = input instanceof LongType || input instanceof IntegerType;
        DataType result = function.dataType();
        if (!function.getClass().getPackage().equals(Cast.class.getPackage())
                || !(isNumber || TimeStep.isTime(input))) {
            return false;
        } else if (function instanceof Cast) {
            return TimeStep.isTime(result)
                    || result instanceof LongType
                    || result instanceof DoubleType
                    || (!isNumber && result.equals(DataTypes.StringType));
        } else if (function instanceof DateFormatClass format) {
            // The legacy formatter has another calendar, and other rules for time zones.
            return format.right() instanceof Literal pattern
                    && SORTABLE_FORMAT.matcher(String.valueOf(pattern.value())).matches()
                    && !SQLConf.get()
                            .getConfString("spark.sql.legacy.timeParserPolicy")
                            .equalsIgnoreCase("LEGACY");
        } else if (function instanceof Multiply || function instanceof IntegralDivide) {
            return function.children().last() instanceof Literal factor && factor.value() instanceof Long by && by > 0;
        }
        return (isNumber ? FROM_NUMBER : RISING).contains(name);
    }

    /** Empty if the function would overflow for inputs that are searched. */
    private Optional<TimeFunction> then(Expression function, DataType inputType) {
        TimeStep.Inputs searched = TimeStep.isTime(inputType) ? TimeStep.usualTimes(inputType) : results();
        TimeStep step = new TimeStep(
                function.mapChildren(
                        child -> child instanceof Literal ? child : new BoundReference(0, inputType, false)),
                inputType,
                searched.from(),
                searched.to(),
                zonesOf(function),
                addsMonths(function));
        if (function instanceof Multiply product
                && ((Literal) product.right()).value() instanceof Long factor
                && Math.max(-searched.from(), searched.to()) > Long.MAX_VALUE / 2 / factor) {
            return Optional.empty();
        }
        return step.apply(searched.from()).compareTo(step.apply(searched.to())) < 0
                ? Optional.of(new TimeFunction(
                        column, Stream.concat(steps.stream(), Stream.of(step)).toList()))
                : Optional.empty();
    }

    /** The results for the searched inputs, if the results are integers. */
    private TimeStep.Inputs results() {
        TimeStep step = steps.get(steps.size() - 1);
        return new TimeStep.Inputs(
                ((Value.Int) step.apply(step.first())).value(), ((Value.Int) step.apply(step.last())).value());
    }

    private static List<ZoneId> zonesOf(Expression function) {
        if (function instanceof UTCTimestamp || function instanceof ConvertTimezone) {
            return ScalaCollections.stream(function.children())
                    .flatMap(child -> child instanceof Literal zone && zone.dataType() instanceof StringType
                            ? Stream.of(DateTimeUtils.getZoneId(String.valueOf(zone.value())))
                            : Stream.empty())
                    .toList();
        }
        return function instanceof TimeZoneAwareExpression zoned
                        && zoned.timeZoneId().isDefined()
                ? List.of(zoned.zoneId())
                : List.of();
    }

    private static boolean addsMonths(Expression function) {
        return function instanceof TimestampAdd add
                ? Set.of("MONTH", "QUARTER", "YEAR").contains(add.unit().toUpperCase(Locale.ROOT))
                : ScalaCollections.stream(function.children())
                        .anyMatch(child -> child.dataType() instanceof YearMonthIntervalType
                                || (child instanceof Literal literal
                                        && literal.value() instanceof CalendarInterval interval
                                        && interval.months != 0));
    }
}
