package dev.varve.internal.spark.readers;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.table.FragmentListing;
import java.util.Locale;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/**
 * The metrics that a scan shows in Spark's UI. Spark instantiates a metric by its class name, so each needs its own
 * class.
 */
public final class ScanMetrics {
    private ScanMetrics() {}

    /** A metric that is summed over tasks. Its name is derived from the name of its class. */
    public abstract static class Sum extends CustomSumMetric {
        @Override
        public String name() {
            String type = getClass().getSimpleName();
            return Character.toLowerCase(type.charAt(0)) + type.substring(1);
        }

        @Override
        public String description() {
            return name().replaceAll("([A-Z])", " $1").toLowerCase(Locale.ROOT);
        }

        CustomTaskMetric of(long value) {
            return new TaskValue(name(), value);
        }
    }

    public static final class ManifestsRead extends Sum {}

    public static final class ManifestsSkipped extends Sum {}

    public static final class FragmentsRead extends Sum {}

    public static final class FragmentsSkipped extends Sum {}

    public static final class PagesRead extends Sum {}

    public static final class PagesSkipped extends Sum {}

    public static final class OverlaysMerged extends Sum {}

    public static final class RowsDecoded extends Sum {}

    public static final class RangesFetched extends Sum {}

    public static final class BytesFetched extends Sum {}

    public static final class SearchIndexSegmentsRead extends Sum {}

    public static final class RowsSkippedBySearchIndex extends Sum {}

    private record TaskValue(String name, long value) implements CustomTaskMetric {}

    public static CustomMetric[] all() {
        return new CustomMetric[] {
            new ManifestsRead(),
            new ManifestsSkipped(),
            new FragmentsRead(),
            new FragmentsSkipped(),
            new PagesRead(),
            new PagesSkipped(),
            new OverlaysMerged(),
            new RowsDecoded(),
            new RangesFetched(),
            new BytesFetched(),
            new SearchIndexSegmentsRead(),
            new RowsSkippedBySearchIndex()
        };
    }

    public static CustomTaskMetric[] ofPlanning(FragmentListing listing, long fragmentsRead) {
        return new CustomTaskMetric[] {
            new ManifestsRead().of(listing.manifestsRead()),
            new ManifestsSkipped().of(listing.manifestsSkipped()),
            new FragmentsRead().of(fragmentsRead),
            new FragmentsSkipped()
                    .of(listing.fragmentsSkipped() + listing.fragments().size() - fragmentsRead)
        };
    }

    static CustomTaskMetric[] ofTask(ReadCounts counts) {
        return new CustomTaskMetric[] {
            new PagesRead().of(counts.pagesRead()),
            new PagesSkipped().of(counts.pagesSkipped()),
            new OverlaysMerged().of(counts.overlaysMerged()),
            new RowsDecoded().of(counts.rowsDecoded()),
            new RangesFetched().of(counts.fetches()),
            new BytesFetched().of(counts.bytesFetched()),
            new SearchIndexSegmentsRead().of(counts.searchSegmentsRead()),
            new RowsSkippedBySearchIndex().of(counts.rowsSkippedBySearch())
        };
    }
}
