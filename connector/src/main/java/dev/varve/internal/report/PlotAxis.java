package dev.varve.internal.report;

import dev.varve.internal.metadata.TimeRange;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Maps one measure of the fragments to pixels, counted from the plot's origin.
 *
 * @param gutter the pixels at the origin that are set aside for fragments without the measure; 0 if all have it
 */
record PlotAxis(
        Function<FragmentFinding, @Nullable Interval> measure,
        boolean isTime,
        Interval domain,
        double pixels,
        double gutter) {
    private static final double GUTTER = 36;
    private static final double MIN_PIXELS = 3;
    private static final double SECOND = 1e6;
    private static final double DAY = TimeRange.MICROS_PER_DAY;
    private static final double MONTH = 30.4 * DAY;
    private static final double OUTLIER_GAP = 24 * MONTH;
    private static final int OUTLIER_FACTOR = 3;
    private static final int MAX_TICKS = 10;
    private static final List<Integer> STEP_SECONDS = List.of(
            1, 5, 15, 30, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200, 86_400, 172_800, 345_600, 604_800,
            1_209_600);

    record Tick(double at, String label) {}

    static PlotAxis of(
            List<FragmentFinding> findings,
            Function<FragmentFinding, @Nullable Interval> measure,
            boolean isTime,
            double pixels) {
        double[] ends = findings.stream()
                .flatMap(finding -> Stream.ofNullable(measure.apply(finding)))
                .flatMapToDouble(span -> DoubleStream.of(span.from(), span.to()))
                .sorted()
                .toArray();
        Interval core = ends.length == 0 ? new Interval(0, 0) : withoutOutliers(ends);
        // The last term keeps the two ends distinct for very large times, where a double has little precision.
        double margin = Math.max(Math.max(core.length() / 80, isTime ? 2 * SECOND : 0.25), 4 * Math.ulp(core.to()));
        return new PlotAxis(
                measure,
                isTime,
                new Interval(core.from() - margin, core.to() + margin),
                pixels,
                ends.length < 2 * findings.size() ? GUTTER : 0);
    }

    double at(double value) {
        return gutter + (pixels - gutter) * Math.max(0, Math.min(1, (value - domain.from()) / domain.length()));
    }

    Interval place(FragmentFinding finding) {
        return place(measure.apply(finding));
    }

    /** The pixels for a span, widened to be visible and kept within the plot. An absent span goes in the gutter. */
    Interval place(@Nullable Interval span) {
        if (span == null) {
            return new Interval(GUTTER / 4, GUTTER * 3 / 4);
        }
        double length = Math.max(MIN_PIXELS, at(span.to()) - at(span.from()));
        double start = Math.max(gutter, Math.min(pixels - length, (at(span.from()) + at(span.to()) - length) / 2));
        return new Interval(start, start + length);
    }

    boolean clips(FragmentFinding finding) {
        Interval span = measure.apply(finding);
        return span != null && (span.from() < domain.from() || span.to() > domain.to());
    }

    /** The axis's title. If the axis lies within one day the title adds the date, because the ticks show only times. */
    String title(String name) {
        LocalDate first = time(domain.from()).toLocalDate();
        return isTime && first.equals(time(domain.to()).toLocalDate()) ? name + " on " + first : name;
    }

    List<Tick> ticks() {
        double least = domain.length() / MAX_TICKS;
        if (!isTime) {
            return ticksEvery((double) roundStep(least), id -> DisplayText.number((long) id));
        }
        for (int seconds : STEP_SECONDS) {
            if (seconds * SECOND >= least) {
                String clock = seconds < 60 ? "HH:mm:ss" : "HH:mm";
                return ticksEvery(
                        seconds * SECOND, micros -> label(time(micros), micros % DAY == 0 ? "uuuu-MM-dd" : clock));
            }
        }
        long months = least <= MONTH
                ? 1
                : least <= 3 * MONTH ? 3 : least <= 6 * MONTH ? 6 : 12 * roundStep(least / (12 * MONTH));
        LocalDateTime epoch = LocalDate.EPOCH.atStartOfDay().withYear(2000);
        long first = Math.floorDiv(ChronoUnit.MONTHS.between(epoch, time(domain.from())) - 1, months) * months;
        return Stream.iterate(
                        epoch.plusMonths(first), time -> micros(time) <= domain.to(), time -> time.plusMonths(months))
                .filter(time -> micros(time) >= domain.from())
                .map(time -> new Tick(at(micros(time)), label(time, months < 12 ? "uuuu-MM" : "uuuu")))
                .toList();
    }

    static double micros(LocalDateTime utc) {
        return utc.toEpochSecond(ZoneOffset.UTC) * SECOND;
    }

    static LocalDateTime time(double micros) {
        return LocalDateTime.ofEpochSecond((long) Math.floor(micros / SECOND), 0, ZoneOffset.UTC);
    }

    private List<Tick> ticksEvery(double step, DoubleFunction<String> label) {
        return LongStream.rangeClosed((long) Math.ceil(domain.from() / step), (long) Math.floor(domain.to() / step))
                .mapToObj(n -> new Tick(at(n * step), label.apply(n * step)))
                .toList();
    }

    private static String label(LocalDateTime time, String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).format(time);
    }

    /** The least of 1, 2, 5, 10, 20 and so on that is at least {@code least}. */
    private static long roundStep(double least) {
        long power = 1;
        while (5.0 * power < least) {
            power *= 10;
        }
        return power * (power >= least ? 1 : 2.0 * power >= least ? 2 : 5);
    }

    /**
     * The range of the values without outliers, so that one row dated 1970 does not squeeze the rest into a line. The
     * range grows from the median until it meets a wide gap on each side. If it then holds no more than half of the
     * values, the full range is used.
     */
    private static Interval withoutOutliers(double[] sorted) {
        int low = sorted.length / 2;
        int high = low;
        while (true) {
            double maxGap = Math.max(OUTLIER_GAP, OUTLIER_FACTOR * (sorted[high] - sorted[low]));
            if (low > 0 && sorted[low] - sorted[low - 1] <= maxGap) {
                low--;
            } else if (high + 1 < sorted.length && sorted[high + 1] - sorted[high] <= maxGap) {
                high++;
            } else {
                boolean holdsMost = 2 * (high - low + 1) > sorted.length;
                return holdsMost
                        ? new Interval(sorted[low], sorted[high])
                        : new Interval(sorted[0], sorted[sorted.length - 1]);
            }
        }
    }
}
