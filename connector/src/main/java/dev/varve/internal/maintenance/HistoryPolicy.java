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
 * Decides how much history an expiry keeps. The table's {@link ProtectingProperties} may make it keep more.
 *
 * @param olderThan versions committed before this time expire. If absent, a version expires once its successor is older
 *     than {@code history-retention}, so that time travel can reach every moment of that period.
 * @param retainLast how many of main's newest snapshots are kept whatever their age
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

    /** The oldest version to keep. The result is never below the current {@code floor}. */
    public long floor(TableStore store, TableVersion head, long floor, Instant now) {
        FolderListing files = new FolderListing(store);
        Instant cutoff = olderThan != null
                ? olderThan
                : now.minus(TableSettings.of(head.definition()).historyRetention());
        long firstRecent = firstVersionSince(files, Micros.of(cutoff), floor, head.version() + 1);
        // The version before the first recent one shows the table at the cut-off, so history-retention keeps it.
        long oldest = Math.min(olderThan != null ? firstRecent : firstRecent - 1, head.version());
        oldest = Math.min(oldest, oldestForSnapshots(files, head.main(), retainLast, floor));
        long protectedFrom = oldestProtected(files, head, floor, now);
        if (protectedFrom < oldest && olderThan != null) {
            LOG.warn(
                    "The properties of {} keep the versions from {} on, although older_than would let more expire.",
                    store.paths().root(),
                    protectedFrom);
        }
        oldest = Math.min(oldest, protectedFrom);
        // Also keep the earlier versions whose expiry would free no snapshot. Each expiry commits a version that
        // changes nothing. Without this loop the next expiry would always find another version to delete, and would
        // expire the version that made main's snapshot, so that time travel to that snapshot's id would fail.
        while (oldest > floor && keepsSameSnapshots(files.version(oldest - 1), files.version(oldest))) {
            oldest--;
        }
        return Math.max(floor, oldest);
    }

    /** The oldest version that the table's protecting properties require. */
    private static long oldestProtected(FolderListing files, TableVersion head, long floor, Instant now) {
        ProtectingProperties protections = ProtectingProperties.of(head.definition());
        if (protections.keepsAllFiles()) {
            return floor;
        }
        long oldest = oldestForSnapshots(files, head.main(), protections.minimumSnapshots(), floor);
        Duration history = protections.minimumHistory();
        return history.isZero()
                ? oldest
                : Math.min(
                        oldest,
                        Math.max(
                                floor,
                                firstVersionSince(files, Micros.of(now.minus(history)), floor, head.version() + 1)
                                        - 1));
    }

    /** The first version in {@code [from, to)} that was committed at or after a time; {@code to} if there is none. */
    private static long firstVersionSince(FolderListing files, long micros, long from, long to) {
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

    /**
     * The oldest version that must be kept so that main's newest {@code snapshots} snapshots stay readable. Keeping
     * just one sets no limit, because the newest version always holds main's newest snapshot.
     */
    private static long oldestForSnapshots(FolderListing files, Snapshot newest, long snapshots, long floor) {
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

    /** Whether main has the same snapshot in both versions, and the later one holds every snapshot of the earlier. */
    private static boolean keepsSameSnapshots(TableVersion earlier, TableVersion later) {
        return earlier.main().id() == later.main().id() && snapshotIds(later).containsAll(snapshotIds(earlier));
    }

    private static Set<Long> snapshotIds(TableVersion version) {
        return ReachableFiles.snapshotsOf(version).map(Snapshot::id).collect(Collectors.toSet());
    }
}
