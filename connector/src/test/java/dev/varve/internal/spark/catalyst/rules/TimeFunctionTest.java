package dev.varve.internal.spark.catalyst.rules;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.spark.catalyst.Plans;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Value;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DateFormatClass;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FromUTCTimestamp;
import org.apache.spark.sql.catalyst.expressions.FromUnixTime;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Hour;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Month;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.TimestampAddInterval;
import org.apache.spark.sql.catalyst.expressions.TimestampAddYMInterval;
import org.apache.spark.sql.catalyst.expressions.ToUTCTimestamp;
import org.apache.spark.sql.catalyst.expressions.TruncDate;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.expressions.UnixSeconds;
import org.apache.spark.sql.catalyst.expressions.Year;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.Option;

/** Compares what is inferred about Spark's functions with their results for every time around a change of offset. */
class TimeFunctionTest {
    private static final Attribute TS = new AttributeReference(
            "ts",
            DataTypes.TimestampType,
            true,
            Metadata.empty(),
            ExprId.apply(1),
            ScalaCollections.of(List.<String>of()));
    private static final long MINUTE = 60_000_000;
    private static final long DAY = 1440 * MINUTE;

    private static Literal text(String value) {
        return Literal.create(value, DataTypes.StringType);
    }

    private static List<Expression> functions(String zoneName) {
        Option<String> zone = Option.apply(zoneName);
        Expression date = new Cast(TS, DataTypes.DateType, zone);
        Expression dayLater =
                new TimestampAddInterval(TS, new Literal(DAY, DataTypes.createDayTimeIntervalType()), zone);
        return List.of(
                date,
                new Year(date),
                new TruncDate(date, text("week")),
                new Cast(TS, DataTypes.TimestampNTZType, zone),
                new Cast(TS, DataTypes.StringType, zone),
                new TruncTimestamp(text("hour"), TS, zone),
                new TruncTimestamp(text("day"), TS, zone),
                new DateFormatClass(TS, text("yyyy-MM-dd'T'HH:mm"), zone),
                new FromUnixTime(new UnixSeconds(TS), text("yyyyMMdd HH:00"), zone),
                new Cast(new FromUTCTimestamp(TS, text(zoneName)), DataTypes.DateType, Option.apply("UTC")),
                new ToUTCTimestamp(TS, text(zoneName)),
                dayLater,
                new TruncTimestamp(text("hour"), dayLater, zone),
                new TimestampAddYMInterval(TS, new Literal(1, DataTypes.createYearMonthIntervalType()), zone));
    }

    private static Value resultOf(Expression function, long micros) {
        return SparkValues.of(Plans.bind(function, List.of(TS)).eval(new GenericInternalRow(new Object[] {micros})));
    }

    private static List<TimeStep.Inputs> inputsFor(Expression function, Value result) {
        return TimeFunction.of(function).orElseThrow().inputsFor(List.of(ComparedValues.Range.between(result, result)));
    }

    /** A change at one minute past midnight, at midnight, by half an hour and by a day; and the end of a long month. */
    @ParameterizedTest
    @CsvSource({
        "America/New_York, 2026-03-08T07:00:00Z",
        "America/New_York, 2026-11-01T06:00:00Z",
        "America/St_Johns, 2010-11-07T02:31:00Z",
        "America/Havana, 2026-11-01T05:00:00Z",
        "America/Sao_Paulo, 2018-11-04T03:00:00Z",
        "Australia/Lord_Howe, 2026-04-04T15:00:00Z",
        "Pacific/Apia, 2011-12-30T10:00:00Z",
        "America/Juneau, 1867-10-19T00:31:13Z",
        "UTC, 2026-01-30T00:00:00Z"
    })
    void noTimeIsLostAndNoTwoResultsAreTakenForOne(String zone, Instant change) {
        long middle = TimeUnit.SECONDS.toMicros(change.getEpochSecond());
        long[] times = LongStream.concat(
                        LongStream.rangeClosed(-52, 52).map(i -> middle + i * 30 * MINUTE),
                        LongStream.of(middle - 1, middle - MINUTE - 1))
                .sorted()
                .toArray();
        for (Expression function : functions(zone)) {
            TimeFunction parsed = TimeFunction.of(function).orElseThrow();
            List<Value> results = LongStream.of(times)
                    .mapToObj(time -> resultOf(function, time))
                    .toList();
            for (int i = 0; i < times.length; i++) {
                long time = times[i];
                assertThat(parsed.inputsFor(List.of(ComparedValues.Range.between(results.get(i), results.get(i)))))
                        .as("%s at %s", function, Micros.instant(time))
                        .anyMatch(inputs -> inputs.from() <= time && time <= inputs.to());
                for (int last = i; last < Math.min(times.length, i + 6); last++) {
                    if (parsed.isConstant(ValueBounds.between(time, times[last]))) {
                        assertThat(results.subList(i, last + 1))
                                .as("%s from %s", function, Micros.instant(time))
                                .containsOnly(results.get(i));
                    }
                }
            }
        }
    }

    @Test
    void awayFromAChangeOfOffsetTheRangeIsExact() {
        Expression date = functions("Asia/Kathmandu").get(0);
        long midnight =
                TimeUnit.SECONDS.toMicros(Instant.parse("2026-03-03T18:15:00Z").getEpochSecond());
        TimeFunction parsed = TimeFunction.of(date).orElseThrow();

        assertThat(inputsFor(date, resultOf(date, midnight)))
                .containsExactly(new TimeStep.Inputs(midnight, midnight + DAY - 1));
        assertThat(parsed.isConstant(ValueBounds.between(midnight, midnight + DAY - 1)))
                .isTrue();
        assertThat(parsed.isConstant(ValueBounds.between(midnight, midnight + DAY)))
                .isFalse();
        assertThat(parsed.isConstant(new ValueBounds(Value.of(midnight), Value.of(midnight), true, true)))
                .isFalse();
    }

    @Test
    void textOfAYearBeyondFourDigitsIsKept() {
        Expression day = new DateFormatClass(TS, text("yyyy-MM-dd"), Option.apply("UTC"));
        for (long time : List.of(4_000_000 * DAY, -800_000 * DAY)) {
            assertThat(inputsFor(day, resultOf(day, time)))
                    .anyMatch(inputs -> inputs.from() <= time && time <= inputs.to());
        }
    }

    @Test
    void whatDoesNotRiseIsNotTakenToDoSo() {
        Option<String> utc = Option.apply("UTC");
        Stream<Expression> formats = Stream.of(
                        "dd-MM-yyyy",
                        "yyyy-M-d",
                        "yyyy-MMM",
                        "yyyy-MM-dd hh",
                        "yy-MM",
                        "yyyy-dd",
                        "yyyy-MM-dd HH:mmXXX",
                        "yyyyyy")
                .map(format -> new DateFormatClass(TS, text(format), utc));
        Stream<Expression> others = Stream.of(
                TS,
                new Hour(TS, utc),
                new Month(new Cast(TS, DataTypes.DateType, utc)),
                new Cast(TS, DataTypes.IntegerType, utc),
                new Cast(new UnixSeconds(TS), DataTypes.StringType, utc),
                new TruncTimestamp(text("fortnight"), TS, utc),
                new Multiply(new UnixSeconds(TS), new Literal(-1L, DataTypes.LongType)),
                new Multiply(new UnixSeconds(TS), new Literal(1_000_000_000L, DataTypes.LongType)));

        assertThat(Stream.concat(formats, others))
                .allSatisfy(function -> assertThat(TimeFunction.of(function)).isEmpty());
    }
}
