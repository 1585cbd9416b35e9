package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.VersionFile;
import dev.varve.internal.metadata.codec.VersionHint;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds and reads the version files of a table. It uses the version hint and the floor (the oldest version that has not
 * expired) to avoid listing them.
 */
final class VersionLog {
    private static final Logger LOG = LoggerFactory.getLogger(VersionLog.class);
    static final Pattern VERSION_NAME = Pattern.compile("(0|[1-9][0-9]{0,17})\\.json");
    private static final Pattern FLOOR_NAME = Pattern.compile("(0|[1-9][0-9]{0,17})");
    private static final int FLOOR_LISTINGS = 3;
    private static final long NONE = -1;

    private final TableFiles files;

    VersionLog(TableFiles files) {
        this.files = files;
    }

    boolean exists() {
        return hint().filter(hint -> files.exists(TablePaths.versionFile(hint.version())))
                        .isPresent()
                || highestListed() != NONE;
    }

    Optional<TableVersion> latest() {
        Optional<VersionHint> hint = hint();
        Optional<TableVersion> probed = hint.flatMap(known -> probeFrom(known.version()));
        if (probed.isPresent()) {
            return probed;
        }
        long listed = highestListed();
        Optional<TableVersion> found = listed == NONE ? Optional.empty() : probeFrom(listed);
        if (found.isEmpty()) {
            long floor = floor();
            if (floor > 0) {
                throw FileErrors.missing(files.name(TablePaths.versionFile(floor)));
            }
        } else if (hint.isPresent()
                && found.get().uuid().equals(hint.get().uuid())
                && found.get().version() < hint.get().version()) {
            throw ErrorKind.MISSING_FILE.error(
                    "The file " + files.name(TablePaths.versionFile(hint.get().version()))
                            + " was committed but does not exist.",
                    "Restore it from a backup, or delete " + files.name(TablePaths.HINT) + " to go on from version "
                            + found.get().version() + ".");
        }
        return found;
    }

    /** The file of a version, whether or not it is below the floor. */
    Optional<TableVersion> read(long version) {
        return bytes(version).map(bytes -> decode(bytes, version));
    }

    /** Whether a listing shows the file of a version. */
    boolean lists(long version) {
        return files.list(TablePaths.METADATA).orElse(List.of()).contains(version + ".json");
    }

    /** The oldest version that has not expired. */
    long floor() {
        // The floor is the name of an empty file. A listing that runs while one such file replaces another may show
        // neither, so list again.
        for (int i = 0; i < FLOOR_LISTINGS; i++) {
            Optional<List<String>> names = files.list(TablePaths.FLOOR);
            if (names.isEmpty()) {
                break;
            }
            OptionalLong highest = numbers(names.get(), FLOOR_NAME).max();
            if (highest.isPresent()) {
                return highest.getAsLong();
            }
        }
        return 0;
    }

    void raiseFloor(long floor) {
        files.overwrite(TablePaths.FLOOR + "/" + floor, new byte[0]);
        long[] floors = numbers(files.list(TablePaths.FLOOR).orElse(List.of()), FLOOR_NAME)
                .sorted()
                .toArray();
        for (int i = 0; i < floors.length - 1; i++) {
            files.discard(TablePaths.FLOOR + "/" + floors[i]);
        }
    }

    void writeHint(TableVersion version) {
        try {
            files.overwrite(TablePaths.HINT, new VersionHint(version.uuid(), version.version()).encode());
        } catch (RuntimeException e) {
            LOG.debug("Could not write the version hint; readers will probe further", e);
        }
    }

    /**
     * Finds the newest version by trying consecutive numbers from {@code start}. A missing file means either the end of
     * the log or an expired version, and the floor says which. Expiry raises the floor before it deletes anything, so
     * this method must read the floor last.
     */
    private Optional<TableVersion> probeFrom(long start) {
        long newest = start;
        while (true) {
            while (files.exists(TablePaths.versionFile(newest + 1))) {
                newest++;
            }
            Optional<byte[]> bytes = bytes(newest);
            long floor = floor();
            if (newest >= floor) {
                return bytes.isPresent() ? Optional.of(decode(bytes.get(), newest)) : Optional.empty();
            }
            newest = floor;
        }
    }

    private Optional<byte[]> bytes(long version) {
        return files.readIfPresent(TablePaths.versionFile(version), VersionFile.MAX_BYTES);
    }

    private TableVersion decode(byte[] bytes, long version) {
        return VersionFile.decode(bytes, version, files.name(TablePaths.versionFile(version)));
    }

    private Optional<VersionHint> hint() {
        try {
            return files.readIfPresent(TablePaths.HINT, VersionHint.MAX_BYTES).flatMap(VersionHint::decode);
        } catch (VarveException e) {
            LOG.debug("Could not read the version hint; listing the versions instead", e);
            return Optional.empty();
        }
    }

    private long highestListed() {
        return numbers(files.list(TablePaths.METADATA).orElse(List.of()), VERSION_NAME)
                .max()
                .orElse(NONE);
    }

    private static LongStream numbers(List<String> names, Pattern pattern) {
        return names.stream()
                .map(pattern::matcher)
                .filter(Matcher::matches)
                .mapToLong(name -> Long.parseLong(name.group(1)));
    }
}
