package dev.varve.internal.commit;

import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.metadata.OrphanFence;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Stops a commit whose new files were deleted, or are about to be. An orphan removal or a drop can delete them, because
 * no version refers to them before the commit.
 */
final class NewFileCheck {
    /**
     * A cut-off this far in the future must come from a wrong clock. Enforcing it would block all writes until that
     * time, so the check then looks for the files instead.
     */
    private static final Duration IMPLAUSIBLE_LEAD = Duration.ofHours(1);

    private NewFileCheck() {}

    /**
     * Checks new files against the orphan fence, and asks the storage only about those that the fence cannot decide. A
     * file with no time in its name is skipped, because Varve has not just written it.
     */
    static void checkFence(TableStore store, OrphanFence fence, Collection<String> paths) {
        boolean plausible = fence.cutoff() < Micros.of(Instant.now().plus(IMPLAUSIBLE_LEAD));
        List<String> toLookUp = new ArrayList<>();
        for (String path : paths) {
            TablePaths.begun(path).ifPresent(begun -> {
                if (plausible && begun <= fence.cutoff()) {
                    throw ConflictErrors.because(
                            store,
                            "remove_orphan_files took files begun up to " + Micros.instant(fence.cutoff())
                                    + " for orphans, and " + path + " was begun at " + Micros.instant(begun));
                } else if (!fence.isSafeFromRemoval(begun)) {
                    toLookUp.add(path);
                }
            });
        }
        ParallelReads.forEach(toLookUp, store.files()::exists, (path, exists) -> requirePresent(store, path, exists));
    }

    /**
     * Checks that the files of a new table still exist. A new table has no fence, but someone may have created and
     * dropped another table in the same folder meanwhile, which deletes these files too.
     */
    static void checkNewTable(TableStore store, Collection<String> paths) {
        List<String> written = paths.stream()
                .filter(path -> TablePaths.begun(path).isPresent())
                .toList();
        if (!written.isEmpty()) {
            Set<String> stored = new FolderListing(store)
                    .list(TablePaths.DATA).stream()
                            .map(FolderListing.Stored::path)
                            .collect(Collectors.toSet());
            written.forEach(path -> requirePresent(store, path, stored.contains(path)));
        }
    }

    private static void requirePresent(TableStore store, String path, boolean present) {
        if (!present) {
            throw ConflictErrors.because(
                    store, "its file " + path + " was deleted, as by remove_orphan_files or DROP TABLE");
        }
    }
}
