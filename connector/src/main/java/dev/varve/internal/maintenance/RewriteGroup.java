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

/** Fragments that are rewritten together, and so win or lose a race together. */
public record RewriteGroup(Kind kind, List<LiveFragment> fragments) {
    private static final long CHEAP_BYTES_PER_FILE = 16 << 20;
    private static final Duration SETTLING = Duration.ofDays(1);

    public enum Kind {
        /** The live rows go into new fragments. */
        COMPACTION,
        /** One fragment's overlays and deletion files are merged, and its rows stay where they are. */
        FOLD
    }

    public RewriteGroup {
        fragments = List.copyOf(fragments);
    }

    /** About what the live rows take. */
    public long bytes() {
        return fragments.stream().mapToLong(RewriteGroup::liveBytes).sum();
    }

    /**
     * Whether a scheduled run should leave it for later: it would rewrite much to be rid of few files, and its rows
     * are still changing, so that the next run would do it all again.
     */
    public boolean isPremature(Instant now) {
        List<FragmentFiles.Listed> files = fragments.stream()
                .flatMap(live -> live.fragment().files().all().stream())
                .toList();
        long settled = Micros.of(now.minus(SETTLING));
        return fragments.stream().anyMatch(live -> live.updated() > settled)
                && bytes() > CHEAP_BYTES_PER_FILE * files.size()
                && files.stream()
                                .filter(file -> file.size() < CHEAP_BYTES_PER_FILE)
                                .count()
                        < TaskPlanner.MAX_FAN_IN;
    }

    /** The group as {@code current} has its fragments; empty if one is gone. */
    public Optional<RewriteGroup> in(Map<Long, ? extends LiveFragment> current) {
        List<LiveFragment> found = fragments.stream()
                .<LiveFragment>flatMap(
                        live -> Stream.ofNullable(current.get(live.fragment().id())))
                .toList();
        return found.size() == fragments.size() ? Optional.of(new RewriteGroup(kind, found)) : Optional.empty();
    }

    /** Whether what was written from this group is still right, given its fragments as they are now. */
    public boolean survives(Map<Long, ? extends LiveFragment> current) {
        return fragments.stream().allMatch(read -> {
            LiveFragment now = current.get(read.fragment().id());
            return now != null
                    && survives(read.fragment().files(), now.fragment().files());
        });
    }

    /** Later statements lie on top of a fold, but would be lost under a compaction. */
    private boolean survives(FragmentFiles read, FragmentFiles now) {
        FragmentFiles gained = now.minus(read);
        long newest = read.valueFiles().mapToLong(DataFile::dataVersion).max().orElseThrow();
        return read.minus(now).isEmpty()
                && (kind == Kind.FOLD
                        ? gained.valueFiles().allMatch(file -> file.statement() && file.dataVersion() > newest)
                        : gained.isEmpty());
    }

    /** Footers are left out: they are most of a tiny file, and merging does not add them up. */
    private static long liveBytes(LiveFragment live) {
        Fragment fragment = live.fragment();
        long pages = fragment.files()
                .valueFiles()
                .mapToLong(file -> file.size() - file.footer().length())
                .sum();
        return Math.max(1, (long) ((double) pages * fragment.liveRows() / fragment.rows()));
    }
}
