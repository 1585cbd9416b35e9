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

/** Keeps a commit from naming a file that was deleted, or is about to be, because no version named it yet. */
final class NewFileCheck {
    /** A cut-off this far ahead comes from a clock that was wrong, and must not stop all writes until it has passed. */
    private static final Duration IMPLAUSIBLE_LEAD = Duration.ofHours(1);

    private NewFileCheck() {}

    /** Asks storage only where the fence cannot decide. A file whose name has no time is not one that Varve has just written. */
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

    /** A table that does not exist has no fence, but another may have been created and dropped in its folder meanwhile. */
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
