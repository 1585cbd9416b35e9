package dev.varve.internal.storage;

import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.VersionFile;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * Creates the file of a new version, which is the step that commits it. If the storage reports a failure, the publisher
 * finds out whether the file was created, or else reports the outcome as unknown.
 */
public final class VersionPublisher {
    private static final int REMOTE_TRIES = 3;

    private enum Outcome {
        CREATED,
        LOST_RACE,
        FAILED,
        TABLE_DROPPED
    }

    private final TablePaths paths;
    private final TableFiles files;
    private final VersionLog log;
    private final ExclusiveCreate exclusive;
    private @Nullable Exception failure;

    VersionPublisher(TablePaths paths, TableFiles files, VersionLog log, ExclusiveCreate exclusive) {
        this.paths = paths;
        this.files = files;
        this.log = log;
        this.exclusive = exclusive;
    }

    /**
     * Returns true if the version is committed, and false if another writer took its number. After any exception other
     * than {@link ErrorKind#COMMIT_UNKNOWN}, the version is not committed and never will be.
     */
    public boolean publish(TableVersion version) {
        return publish(version, VersionFile.encode(version));
    }

    boolean publish(TableVersion version, byte[] bytes) {
        Path target = paths.resolve(TablePaths.versionFile(version.version()));
        Outcome outcome;
        try {
            outcome = create(version, target, bytes);
            if (outcome == Outcome.CREATED && failure != null) {
                exclusive.finish(target);
            }
            if (outcome == Outcome.CREATED) {
                outcome = confirm(version);
            }
            if (outcome == Outcome.CREATED) {
                log.writeHint(version);
                log.remember(new VersionLog.Stored(version, bytes.length));
            }
        } catch (IOException | RuntimeException | Error e) {
            throw ErrorKind.COMMIT_UNKNOWN.error(
                    "It is not known whether version " + version.version() + " of " + paths.root() + " (commit "
                            + version.commitUuid() + ") was committed: " + e.getMessage(),
                    "No file was deleted. Look for the change in the table before running the statement again.",
                    e);
        }
        return switch (outcome) {
            case CREATED -> true;
            case LOST_RACE -> false;
            case FAILED ->
                throw failure instanceof ExclusiveCreate.HardLink.Unsupported
                        ? TableStore.unsafe(paths, "its mount has no hard links, and")
                        : TableFiles.failure("create", target, Objects.requireNonNull(failure));
            case TABLE_DROPPED -> throw TableStore.replaced(paths.root());
        };
    }

    /**
     * Creates the version file, and retries on remote storage. Sending the same bytes again is harmless, and it decides
     * the outcome even if an earlier request is still in flight.
     */
    private Outcome create(TableVersion version, Path target, byte[] bytes) {
        boolean sent = false;
        for (int tries = 1; tries <= REMOTE_TRIES; tries++) {
            failure = null;
            try {
                if (exclusive.create(target, bytes)) {
                    return Outcome.CREATED;
                } else if (exclusive.isImmediate()) {
                    return Outcome.LOST_RACE;
                }
            } catch (IOException | RuntimeException e) {
                failure = e;
            }
            sent |= !(failure instanceof ExclusiveCreate.NotSent);
            if (!sent) {
                if (exclusive.isImmediate() || tries == REMOTE_TRIES) {
                    return Outcome.FAILED;
                }
                continue;
            }
            Optional<TableVersion> found = log.read(version.version());
            if (found.isPresent() && found.get().commitUuid().equals(version.commitUuid())) {
                return Outcome.CREATED;
            }
            requireUnexpired(version, log.floor());
            if (found.isPresent()) {
                return Outcome.LOST_RACE;
            }
            boolean refused = failure instanceof AccessDeniedException || failure instanceof AccessControlException;
            if (exclusive.isImmediate() || (refused && tries == 1)) {
                return Outcome.FAILED;
            }
        }
        throw new IllegalStateException("the storage did not confirm the write, and may yet carry it out.", failure);
    }

    /**
     * Checks that the new file really continues the table. If this writer stalled, its version number may have been
     * free only because expiry deleted that version, or because the table was dropped.
     */
    private Outcome confirm(TableVersion version) {
        long previous = version.version() - 1;
        Pending<Long> pendingFloor = files.start(log::floor);
        Optional<TableVersion> parent = previous < 0 ? Optional.empty() : log.read(previous);
        long floor = pendingFloor.get();
        if (parent.isEmpty() && previous >= floor && files.isRemote()) {
            // The floor may have been read before the parent was deleted.
            floor = log.floor();
        }
        requireUnexpired(version, floor);
        if (parent.map(found -> found.uuid().equals(version.uuid())).orElse(previous < floor)) {
            return Outcome.CREATED;
        }
        if (log.read(version.version())
                .filter(found -> found.commitUuid().equals(version.commitUuid()))
                .isEmpty()) {
            throw new IllegalStateException("the table was dropped or moved at the same moment.");
        }
        // Other writers may have built on this version by now. One failed read of its parent is not enough reason to
        // delete it.
        if (parent.isEmpty() && log.lists(previous)) {
            throw new IllegalStateException("version " + previous + " exists but could not be read.");
        }
        String versionFile = TablePaths.versionFile(version.version());
        files.discard(versionFile);
        if (files.exists(versionFile)) {
            throw new IllegalStateException(
                    "the table was dropped meanwhile, and the version's file could not be removed.");
        }
        return Outcome.TABLE_DROPPED;
    }

    private static void requireUnexpired(TableVersion version, long floor) {
        if (version.version() < floor) {
            throw new IllegalStateException("the versions before " + floor + " expired while it was being written.");
        }
    }
}
