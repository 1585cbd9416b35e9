package dev.varve.internal.maintenance;

import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.types.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Fragments that are rewritten together. If a concurrent commit conflicts with one, the whole group is skipped. */
public record RewriteGroup(Kind kind, List<LiveFragment> fragments) {
    private static final long CHEAP_BYTES_PER_FILE = 16 << 20;
    private static final Duration QUIET_PERIOD = Duration.ofDays(1);

    public enum Kind {
        /** The live rows go into new fragments. */
        COMPACTION,
        /** One fragment's overlays and deletion files are merged, and its rows stay where they are. */
        FOLD
    }

    public RewriteGroup {
        fragments = List.copyOf(fragments);
    }

    /** The estimated size of the live rows. */
    public long bytes() {
        return fragments.stream().mapToLong(RewriteGroup::liveBytes).sum();
    }

    /**
     * Whether {@code maintain} should postpone this group. It should if a fragment changed within the last day, the
     * rewrite would copy many bytes for each file that it replaces, and small files have not piled up. More changes are
     * then likely, and the next run would repeat the work.
     */
    public boolean isPremature(Instant now) {
        List<FragmentFiles.Listed> files = fragments.stream()
                .flatMap(live -> live.fragment().files().all().stream())
                .toList();
        long quietSince = Micros.of(now.minus(QUIET_PERIOD));
        return fragments.stream().anyMatch(live -> live.updated() > quietSince)
                && bytes() > CHEAP_BYTES_PER_FILE * files.size()
                && files.stream()
                                .filter(file -> file.size() < CHEAP_BYTES_PER_FILE)
                                .count()
                        < TaskPlanner.MAX_FAN_IN;
    }

    /** This group with its fragments as they are in {@code current}; empty if one of them no longer exists. */
    public Optional<RewriteGroup> refreshed(Map<Long, ? extends LiveFragment> current) {
        List<LiveFragment> found = fragments.stream()
                .<LiveFragment>flatMap(
                        live -> Stream.ofNullable(current.get(live.fragment().id())))
                .toList();
        return found.size() == fragments.size() ? Optional.of(new RewriteGroup(kind, found)) : Optional.empty();
    }

    /** Whether the files that were written from this group may still be committed, given the current fragments. */
    public boolean survives(Map<Long, ? extends LiveFragment> current) {
        return fragments.stream().allMatch(read -> {
            LiveFragment now = current.get(read.fragment().id());
            return now != null
                    && survives(read.fragment().files(), now.fragment().files());
        });
    }

    /**
     * The fragment must still have every file that was read. A compaction allows no new file either, because it would
     * lose that update or delete. A fold keeps positions, so the files of later statements still apply on top of it.
     */
    private boolean survives(FragmentFiles read, FragmentFiles now) {
        FragmentFiles gained = now.minus(read);
        long newest = read.valueFiles().mapToLong(DataFile::dataVersion).max().orElseThrow();
        return read.minus(now).isEmpty()
                && (kind == Kind.FOLD
                        ? gained.valueFiles().allMatch(file -> file.statement() && file.dataVersion() > newest)
                        : gained.isEmpty());
    }

    /**
     * Estimates the bytes of a fragment's live rows. It leaves out footers, which make up most of a tiny file but are
     * not copied into the merged one.
     */
    private static long liveBytes(LiveFragment live) {
        Fragment fragment = live.fragment();
        long pages = fragment.files()
                .valueFiles()
                .mapToLong(file -> file.size() - file.footer().length())
                .sum();
        return Math.max(1, (long) ((double) pages * fragment.liveRows() / fragment.rows()));
    }
}
