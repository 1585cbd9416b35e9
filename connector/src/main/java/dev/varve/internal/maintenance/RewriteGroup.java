package dev.varve.internal.maintenance;

import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Fragments that are rewritten together. */
public record RewriteGroup(Kind kind, List<LiveFragment> fragments) {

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

    /** The fragment must still have every file that was read. It may have gained files, but only those of later statements. */
    private static boolean survives(FragmentFiles read, FragmentFiles now) {
        long newest = read.valueFiles().mapToLong(DataFile::dataVersion).max().orElseThrow();
        return read.minus(now).isEmpty()
                && now.minus(read).valueFiles().allMatch(file -> file.statement() && file.dataVersion() > newest);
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
