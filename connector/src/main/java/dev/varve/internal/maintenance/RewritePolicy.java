package dev.varve.internal.maintenance;

import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Overlay;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** How much rewriting a small gain is worth. It makes compaction tiered: small files are merged among themselves first. */
public enum RewritePolicy {
    /** Everything that can be improved is rewritten, as {@code rewrite_data_files} does. */
    EVERYTHING(Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY, 2, 0.1),

    /** For {@code maintain}, which runs now and then. */
    SCHEDULED(10, 10, 2, 0.1),

    /**
     * For the work after each commit. A merge makes even its largest input six times as large, so a row is rewritten
     * only a few times, however small the commits are.
     */
    AFTER_COMMIT(0.2, 2, 6, 0.3);

    /** Every file counts as at least this large, because it takes a request to read however small it is. */
    private static final long MIN_FILE_WEIGHT = 4 << 10;

    /** With more sorted runs than this, a merge need only double its largest input. Some merge always does. */
    private static final int MAX_RUNS = 24;

    private final double mergeRatio;
    private final double foldRatio;
    private final int filesForFold;
    private final double deletedShare;

    RewritePolicy(double mergeRatio, double foldRatio, int filesForFold, double deletedShare) {
        this.mergeRatio = mergeRatio;
        this.foldRatio = foldRatio;
        this.filesForFold = filesForFold;
        this.deletedShare = deletedShare;
    }

    /**
     * Chooses the fragments to compact. A run joins if it is not much larger than all the smaller ones together.
     *
     * @param required the fragments that must be rewritten whatever their size
     * @param runs the other fragments, in lists within which none overlap
     * @param maxBytes about the most to rewrite
     */
    List<LiveFragment> choose(List<LiveFragment> required, List<List<LiveFragment>> runs, long maxBytes) {
        List<LiveFragment> candidates = new ArrayList<>();
        long weight = 0;
        for (LiveFragment live : required) {
            if (weight + weight(live) <= maxBytes) {
                candidates.add(live);
                weight += weight(live);
            }
        }

        double ratio = runs.size() > MAX_RUNS ? Math.max(1, mergeRatio) : mergeRatio;
        int chosen = candidates.size();
        for (List<LiveFragment> run : runs.stream()
                .sorted(Comparator.comparingLong(RewritePolicy::weight))
                .toList()) {
            if (weight(run) > maxBytes - weight) {
                break;
            }
            candidates.addAll(run);
            chosen = weight > 0 && weight(run) <= ratio * weight ? candidates.size() : chosen;
            weight += weight(run);
        }
        return candidates.subList(0, chosen);
    }

    /** Whether a fragment has lost enough rows to be rewritten for that alone. */
    boolean hasManyDeletedRows(Fragment fragment) {
        return fragment.files().deletedRows() >= deletedShare * fragment.rows();
    }

    /** Whether this many overlays, or deletion files, of one fragment are worth a fold. */
    boolean areMany(int files) {
        return files >= filesForFold;
    }

    /** Whether overlays are large enough to be worth a rewrite of the whole columns that they belong to. */
    boolean justifyRewriting(List<Overlay> overlays, double columnBytes) {
        return columnBytes
                <= foldRatio
                        * Math.max(
                                1,
                                overlays.stream()
                                        .mapToLong(overlay -> Math.max(
                                                MIN_FILE_WEIGHT, overlay.file().size()))
                                        .sum());
    }

    private static long weight(List<LiveFragment> run) {
        return run.stream().mapToLong(RewritePolicy::weight).sum();
    }

    private static long weight(LiveFragment live) {
        Fragment fragment = live.fragment();
        return Math.max(MIN_FILE_WEIGHT, (long)
                ((double) fragment.files().valueBytes() * fragment.liveRows() / fragment.rows()));
    }
}
