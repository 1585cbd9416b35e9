package dev.varve.internal.scan;

import static dev.varve.internal.scan.Events.CODE;
import static dev.varve.internal.scan.Events.DEVICE;
import static dev.varve.internal.scan.Events.END;
import static dev.varve.internal.scan.Events.FOLDED;
import static dev.varve.internal.scan.Events.NAME;
import static dev.varve.internal.scan.Events.TS;
import static dev.varve.internal.scan.Events.X;
import static dev.varve.internal.scan.Events.compare;
import static dev.varve.internal.scan.Events.in;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.expressions.Filter.Match.Where;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FragmentPrunerTest {
    private static final long DAY = TimeRange.MICROS_PER_DAY;

    @Test
    void nanIsTheGreatestValue() {
        FakeFragment withNan = FakeFragment.of(1, Row.column(X, 1.0, Double.NaN));
        for (Filter filter : List.of(compare(X, Op.GT, 5.0), in(X, Double.NaN), compare(X, Op.LT, 5.0))) {
            assertThat(residual(filter, withNan)).isEqualTo(filter);
        }
        assertThat(residual(compare(X, Op.GT, 5.0), FakeFragment.of(1, Row.column(X, 1.0, 2.0))))
                .isEqualTo(Filter.none());
        assertThat(residual(compare(X, Op.GT, 5.0), FakeFragment.of(1, Row.column(X, Double.NaN))))
                .isEqualTo(Filter.all());
    }

    @Test
    void bothZerosMatch() {
        FakeFragment fragment = FakeFragment.of(1, Row.column(X, -0.0));
        assertThat(residual(Filter.and(in(X, 0.0), compare(X, Op.GE, 0.0)), fragment))
                .isEqualTo(Filter.all());
    }

    @Test
    void nullsPassOnlyIsNull() {
        FakeFragment fragment = FakeFragment.of(1, Row.column(CODE, 1, null));
        Filter notOne = new Filter.In(CODE, List.of(Value.of(1)), true);
        Filter isNull = new Filter.IsNull(CODE, false);
        assertThat(residual(Filter.or(notOne, isNull), fragment)).isEqualTo(isNull);
        assertThat(residual(in(CODE, 1), fragment)).isEqualTo(in(CODE, 1));
    }

    @Test
    void aColumnAddedLaterIsNullInEveryRow() {
        FakeFragment old = FakeFragment.ofTimes(1, 0, 5, 1);
        assertThat(residual(new Filter.IsNull(X, false), old)).isEqualTo(Filter.all());
        assertThat(residual(compare(X, Op.GE, 0.0), old)).isEqualTo(Filter.none());
    }

    @Test
    void missingStatisticsDecideNothing() {
        FakeFragment fragment = FakeFragment.of(1, Row.column(X, 1.0)).withStats(X, null);
        assertThat(residual(in(X, 7.0), fragment)).isEqualTo(in(X, 7.0));
    }

    @Test
    void textIsComparedAsUnsignedUtf8() {
        FakeFragment emoji = FakeFragment.of(1, Row.column(NAME, "\uD83D\uDE00", "\uD83D\uDE01"));
        assertThat(residual(compare(NAME, Op.GT, "\uFFFD"), emoji)).isEqualTo(Filter.all());
    }

    @Test
    void aPrefixIsDecidedByBounds() {
        FakeFragment fragment = FakeFragment.of(1, Row.column(NAME, "abc", "abx"));
        assertThat(Stream.of("ab", "aa", "b", "abd").map(text -> residual(startsWith(text), fragment)))
                .containsExactly(Filter.all(), Filter.none(), Filter.none(), startsWith("abd"));
    }

    @Test
    void aListThatHoldsEveryIntegerInTheBoundsMatchesAll() {
        FakeFragment fragment = FakeFragment.of(1, Row.column(DEVICE, 3, 5));
        assertThat(residual(in(DEVICE, 1, 3, 4, 5), fragment)).isEqualTo(Filter.all());
        assertThat(residual(in(DEVICE, 2, 6), fragment)).isEqualTo(Filter.none());
    }

    @Test
    void byteOrderNeverPrunesACollatedColumn() {
        FakeFragment fragment = partitioned(Events.BY_X, Row.of(FOLDED, "A"));
        assertThat(residual(in(FOLDED, "a"), fragment)).isEqualTo(in(FOLDED, "a"));
    }

    @Test
    void anOverlayWidensWhatMayMatch() {
        FakeFragment fragment =
                FakeFragment.of(1, Row.column(DEVICE, 1, 2), DEVICE).overlay(0, DEVICE, 9);
        assertThat(residual(in(DEVICE, 9), fragment)).isEqualTo(in(DEVICE, 9));
    }

    @Test
    void theLastSecondOf1969BelongsToTheDayBefore() {
        ManifestBounds lastDay = manifest(Value.of(-1), Value.of(0), new TimeRange(Long.MIN_VALUE, Long.MAX_VALUE));
        assertThat(LongStream.of(-DAY - 1, -DAY, -1, 0)
                        .mapToObj(ts -> pruner(in(TS, ts)).mayMatch(lastDay)))
                .containsExactly(false, true, true, false);
    }

    @Test
    void aPartitionValueProvesAMatchWithoutStatistics() {
        FakeFragment day =
                partitioned(Events.DAYS_AND_BUCKET, Row.of(TS, DAY + 5)).withStats(TS, null);
        assertThat(residual(compare(TS, Op.GE, DAY), day)).isEqualTo(Filter.all());
        String name = "n".repeat(200);
        FakeFragment named = partitioned(Events.BY_NAME, Row.of(NAME, name)).withStats(NAME, null);
        assertThat(residual(in(NAME, name), named)).isEqualTo(Filter.all());
        assertThat(residual(in(NAME, name + "!"), named)).isEqualTo(Filter.none());
    }

    @Test
    void equalityKeepsOneBucket() {
        FragmentPruner pruner = pruner(in(DEVICE, 42));
        TimeRange times = new TimeRange(0, 1);
        List<Value> buckets = List.of(Value.of(0), Value.of(1), Value.of(2));
        Value own = Events.BUCKET.apply(Events.type(DEVICE), Value.of(42));
        assertThat(buckets)
                .filteredOn(bucket -> pruner.mayMatch(manifest(Value.of(0), bucket, times)))
                .containsExactly(own);
        assertThat(buckets)
                .filteredOn(bucket -> pruner.mayMatch(new FragmentPlacement(
                        Events.BY_BUCKET.id(), List.of(Value.of("dropped"), bucket), times, times)))
                .containsExactly(own);
    }

    @Test
    void eachClockPrunesByItsOwnRange() {
        FragmentPlacement placement =
                new FragmentPlacement(0, List.of(), new TimeRange(10, 20), new TimeRange(100, 200));
        assertThat(pruner(TimeFilters.eventTime(Events.STRUCTURE, 20L, null)).mayMatch(placement))
                .isTrue();
        assertThat(pruner(TimeFilters.eventTime(Events.STRUCTURE, 21L, null)).mayMatch(placement))
                .isFalse();
        assertThat(pruner(TimeFilters.insertTime(Events.STRUCTURE, null, 101L)).mayMatch(placement))
                .isTrue();
        assertThat(pruner(TimeFilters.insertTime(Events.STRUCTURE, null, 100L)).mayMatch(placement))
                .isFalse();
        assertThat(pruner(new Filter.IsNull(TS, false)).mayMatch(placement)).isTrue();
    }

    @Test
    void aSpanOutlivesThePartitionOfItsBegin() {
        TableStructure structure = Events.structure(Events.SPANS, Events.DAYS_AND_BUCKET);
        FakeFragment span = new FakeFragment(
                1, List.of(Row.of(TS, 5).with(END, 3 * DAY)), List.of(TS), Events.DAYS_AND_BUCKET, Events.SPANS);
        assertThat(Stream.of(3 * DAY, 3 * DAY + 1)
                        .map(from -> new FragmentPruner(
                                        structure, Events.SCHEMA, TimeFilters.eventTime(structure, from, null))
                                .mayMatch(span.placement())))
                .containsExactly(true, false);
    }

    @Test
    void aFragmentBoundsItsOwnMetadataColumns() {
        FakeFragment fragment = FakeFragment.ofTimes(7, 0, 5, 1);
        assertThat(residual(in(MetadataField.FRAGMENT.id(), 7), fragment)).isEqualTo(Filter.all());
        assertThat(residual(compare(MetadataField.POSITION.id(), Op.GE, 5), fragment))
                .isEqualTo(Filter.none());
    }

    private static Filter startsWith(String text) {
        return new Filter.Match(NAME, Where.START, (Value.Bytes) Value.of(text), false);
    }

    private static ManifestBounds manifest(Value day, Value bucket, TimeRange times) {
        return new ManifestBounds(
                Events.DAYS_AND_BUCKET.id(),
                Stream.of(day, bucket)
                        .map(value -> new ManifestBounds.PartitionSummary(false, false, value, value))
                        .toList(),
                times,
                times);
    }

    private static FakeFragment partitioned(PartitionSpec spec, Row row) {
        return new FakeFragment(1, List.of(row), List.of(), spec, Events.POINTS);
    }

    private static FragmentPruner pruner(Filter filter) {
        return new FragmentPruner(Events.STRUCTURE, Events.SCHEMA, filter);
    }

    private static Filter residual(Filter filter, FakeFragment fragment) {
        return pruner(filter).residual(fragment);
    }
}
