package dev.varve.internal.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Micros;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How much history an expiry leaves. The table's {@link ProtectingProperties} may make it leave more.
 *
 * @param olderThan the versions committed before this time expire. If it is absent, those expire that were replaced
 *     longer ago than {@code history-retention}, so that any moment within it can still be read.
 * @param retainLast how many of main's newest snapshots stay whatever their age
 */
public record HistoryPolicy(@Nullable Instant olderThan, long retainLast) {
    private static final Logger LOG = LoggerFactory.getLogger(HistoryPolicy.class);
    public static final HistoryPolicy DEFAULT = new HistoryPolicy(null, 1);

    public HistoryPolicy {
        if (retainLast < 1) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "retain_last is " + retainLast + ", but the newest snapshot always stays.",
                    "Give 1 or more.");
        }
    }

    /** The oldest version to keep, given the present {@code floor}, below which the answer never is. */
    long floor(TableStore store, TableVersion head, long floor, Instant now) {
        FolderListing files = new FolderListing(store);
        Instant cutoff = olderThan != null
                ? olderThan
                : now.minus(TableSettings.of(head.definition()).historyRetention());
        long recent = firstSince(files, Micros.of(cutoff), floor, head.version() + 1);
        long oldest = Math.min(olderThan != null ? recent : recent - 1, head.version());
        oldest = Math.min(oldest, lastRetained(files, head.main(), retainLast, floor));
        long protectedFrom = oldestProtected(files, head, floor, now);
        if (protectedFrom < oldest && olderThan != null) {
            LOG.warn(
                    "The properties of {} keep the versions from {} on, although older_than would let more expire.",
                    store.paths().root(),
                    protectedFrom);
        }
        oldest = Math.min(oldest, protectedFrom);
        // Expiry itself adds a version, so without this no table would ever be done, and main's id would stop being
        // readable.
        while (oldest > floor && dropsNothing(files.version(oldest - 1), files.version(oldest))) {
            oldest--;
        }
        return Math.max(floor, oldest);
    }

    private static long oldestProtected(FolderListing files, TableVersion head, long floor, Instant now) {
        ProtectingProperties protections = ProtectingProperties.of(head.definition());
        if (protections.keepsAllFiles()) {
            return floor;
        }
        long oldest = lastRetained(files, head.main(), protections.minimumSnapshots(), floor);
        Duration history = protections.minimumHistory();
        return history.isZero()
                ? oldest
                : Math.min(
                        oldest,
                        Math.max(
                                floor,
                                firstSince(files, Micros.of(now.minus(history)), floor, head.version() + 1) - 1));
    }

    /** The first version in {@code [from, to)} that was committed at or after a time; else {@code to}. */
    private static long firstSince(FolderListing files, long micros, long from, long to) {
        long low = from;
        long high = to;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (files.version(middle).committedAt() < micros) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The oldest version that keeping some of main's newest snapshots needs. The very newest is held by main itself. */
    private static long lastRetained(FolderListing files, Snapshot newest, long snapshots, long floor) {
        if (snapshots <= 1) {
            return Long.MAX_VALUE;
        }
        Snapshot snapshot = newest;
        for (long count = 1; count < snapshots && snapshot.parentId() != null; count++) {
            if (snapshot.parentId() <= floor) {
                return floor;
            }
            snapshot = files.version(snapshot.parentId()).committedSnapshot().orElseThrow();
        }
        return snapshot.id();
    }

    private static boolean dropsNothing(TableVersion earlier, TableVersion later) {
        return earlier.main().id() == later.main().id() && snapshotIds(later).containsAll(snapshotIds(earlier));
    }

    private static Set<Long> snapshotIds(TableVersion version) {
        return ReachableFiles.held(version).map(Snapshot::id).collect(Collectors.toSet());
    }
}
