package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.VersionFile;
import dev.varve.internal.metadata.codec.VersionHint;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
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

    /** About how much larger a version is in memory than in its file. */
    private static final int BYTES_PER_FILE_BYTE = 8;

    /** A version, with the size of its file. */
    record Stored(TableVersion version, int fileBytes) {
        long heapBytes() {
            return (long) BYTES_PER_FILE_BYTE * fileBytes;
        }
    }

    private final TableFiles files;
    private final Object newestKey;
    private final Object floorKey;
    private volatile long lastFloor = NONE;

    VersionLog(TableFiles files) {
        this.files = files;
        newestKey = files.name(TablePaths.HINT);
        floorKey = files.name(TablePaths.FLOOR);
    }

    /** On remote storage, the version that this process last saw as the newest. It may be of a dropped table. */
    Optional<TableVersion> lastSeen() {
        return MemoryCache.METADATA.find(newestKey);
    }

    void remember(Stored newest) {
        if (files.isRemote()) {
            MemoryCache.METADATA.put(newestKey, newest.version(), newest.heapBytes());
        }
    }

    /**
     * Asks whether a version is still the newest, with four requests side by side. It can miss a commit only if that
     * commit's hint was lost, and an expiry also removes the commit's version between two of those requests. If the
     * next version was found absent by an earlier call, no commit from before that call can be missed.
     */
    BooleanSupplier askWhetherNewest(TableVersion version) {
        List<Pending<Boolean>> answers = List.of(
                files.start(() -> !hasFile(version.version() + 1)),
                files.start(() -> hint().filter(new VersionHint(version.uuid(), version.version())::equals)
                        .isPresent()),
                files.start(() -> holds(version)),
                files.start(() -> floor() <= version.version()));
        return () -> answers.stream().map(Pending::get).reduce(true, Boolean::logicalAnd);
    }

    /** Whether the file with this version's number is the one that its commit wrote. */
    boolean holds(TableVersion version) {
        return unlessDamaged(() -> read(version.version()))
                .filter(found -> found.commitUuid().equals(version.commitUuid()))
                .isPresent();
    }

    boolean exists() {
        return !lacksFolder()
                && (hint().filter(hint -> hasFile(hint.version())).isPresent() || highestListed() != NONE);
    }

    Optional<TableVersion> latest() {
        // The hint usually names the version that was seen last, so ask for its successor at the same time.
        Map<Long, Pending<Boolean>> asked = new HashMap<>();
        lastSeen().map(seen -> seen.version() + 1).ifPresent(next -> asked.put(next, files.start(() -> hasFile(next))));
        Optional<VersionHint> hint = hint();
        Optional<TableVersion> probed =
                hint.flatMap(known -> probeFrom(known.version(), asked)).map(found -> unlessStray(found, hint));
        if (probed.isPresent()) {
            return probed;
        } else if (lacksFolder()) {
            MemoryCache.METADATA.remove(newestKey);
            return Optional.empty();
        }
        long listed = highestListed();
        Optional<TableVersion> found = listed == NONE
                ? Optional.empty()
                : probeFrom(listed, new HashMap<>()).map(stored -> unlessStray(stored, hint));
        if (found.isEmpty()) {
            MemoryCache.METADATA.remove(newestKey);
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
        return stored(version).map(Stored::version);
    }

    Optional<Stored> stored(long version) {
        return bytes(version).map(bytes -> decode(bytes, version));
    }

    /** Whether a listing shows the file of a version. */
    boolean lists(long version) {
        return files.list(TablePaths.METADATA).orElse(List.of()).contains(version + ".json");
    }

    /** The oldest version that has not expired. */
    long floor() {
        long floor = readFloor();
        lastFloor = floor;
        return floor;
    }

    /** The floor as this object last read it, which it does whenever it looks for the newest version. */
    long recentFloor() {
        return lastFloor == NONE ? floor() : lastFloor;
    }

    private long readFloor() {
        // On S3, it takes three requests in a row to list a folder that does not exist.
        if (files.isRemote() && MemoryCache.METADATA.find(floorKey).isEmpty() && !files.isFolder(TablePaths.FLOOR)) {
            return 0;
        }

        // The floor is the name of an empty file. A listing that runs while one such file replaces another may show
        // neither, so list again.
        for (int i = 0; i < FLOOR_LISTINGS; i++) {
            Optional<List<String>> names = files.list(TablePaths.FLOOR);
            if (names.isEmpty()) {
                break;
            }
            OptionalLong highest = numbers(names.get(), FLOOR_NAME).max();
            if (highest.isPresent()) {
                MemoryCache.METADATA.put(floorKey, true, 0);
                return highest.getAsLong();
            }
        }
        MemoryCache.METADATA.remove(floorKey);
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
     * this method must read the floor after it has found a file missing.
     */
    private Optional<Stored> probeFrom(long start, Map<Long, Pending<Boolean>> asked) {
        long newest = start;
        while (true) {
            Pending<Boolean> answer = asked.remove(newest + 1);
            asked.clear();
            for (boolean hasNext = answer == null ? hasFile(newest + 1) : answer.get();
                    hasNext;
                    hasNext = hasFile(newest + 1)) {
                newest++;
            }
            Pending<Long> pendingFloor = files.start(this::floor);
            Optional<byte[]> bytes = bytes(newest);
            long floor = pendingFloor.get();
            if (bytes.isEmpty() && newest >= floor && files.isRemote()) {
                // The floor may have been read before the file was deleted.
                floor = floor();
            }
            if (newest >= floor) {
                return bytes.isPresent() ? Optional.of(decode(bytes.get(), newest)) : Optional.empty();
            }
            newest = floor;
        }
    }

    /**
     * The given version, or the one before it if it is <b>stray</b>. A writer that stalls while its table is dropped and
     * made anew can add a version of the old table to the new one. It then finds out and removes the file, unless it
     * dies first. A writer updates the hint only after that check, so a version that the hint names is not stray.
     */
    private TableVersion unlessStray(Stored found, Optional<VersionHint> hint) {
        TableVersion version = found.version();
        boolean checked = hint.filter(new VersionHint(version.uuid(), version.version())::equals)
                        .isPresent()
                || version.version() <= lastFloor;
        Stored newest = checked
                ? found
                : versionBefore(version.version())
                        .filter(before -> !before.version().uuid().equals(version.uuid()))
                        .orElse(found);
        remember(newest);
        return newest.version();
    }

    /** The highest version below a number. Empty if there is none, or if it is damaged. */
    private Optional<Stored> versionBefore(long number) {
        return unlessDamaged(() -> stored(number - 1).or(() -> {
            OptionalLong listed =
                    listedVersions().filter(version -> version < number).max();
            return listed.isPresent() ? stored(listed.getAsLong()) : Optional.empty();
        }));
    }

    private static <T> Optional<T> unlessDamaged(Supplier<Optional<T>> read) {
        try {
            return read.get();
        } catch (VarveException e) {
            if (ErrorKind.CORRUPT_FILE.matches(e)) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private boolean hasFile(long version) {
        return files.exists(TablePaths.versionFile(version));
    }

    private Optional<byte[]> bytes(long version) {
        return files.readIfPresent(TablePaths.versionFile(version), VersionFile.MAX_BYTES);
    }

    private Stored decode(byte[] bytes, long version) {
        return new Stored(
                VersionFile.decode(bytes, version, files.name(TablePaths.versionFile(version))), bytes.length);
    }

    private Optional<VersionHint> hint() {
        try {
            return files.readIfPresent(TablePaths.HINT, VersionHint.MAX_BYTES).flatMap(VersionHint::decode);
        } catch (VarveException e) {
            LOG.debug("Could not read the version hint; listing the versions instead", e);
            return Optional.empty();
        }
    }

    /** A shortcut for remote storage, where it takes many requests to find in any other way that there is no table. */
    private boolean lacksFolder() {
        return files.isRemote() && !files.isFolder(TablePaths.METADATA);
    }

    private long highestListed() {
        return listedVersions().max().orElse(NONE);
    }

    private LongStream listedVersions() {
        return numbers(files.list(TablePaths.METADATA).orElse(List.of()), VERSION_NAME);
    }

    private static LongStream numbers(List<String> names, Pattern pattern) {
        return names.stream()
                .map(pattern::matcher)
                .filter(Matcher::matches)
                .mapToLong(name -> Long.parseLong(name.group(1)));
    }
}
