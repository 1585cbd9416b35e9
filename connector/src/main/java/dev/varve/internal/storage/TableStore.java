package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.codec.EncodedManifest;
import dev.varve.internal.metadata.codec.ManifestListFile;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.ManifestFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/**
 * Reads and publishes the metadata of the table at one location. It always asks storage for the newest version, so
 * each call sees what other processes have committed.
 */
public final class TableStore {
    private static final int BYTES_PER_RECORD = 800;
    private static final int BYTES_PER_STORED_BYTE = 4;

    private final TablePaths paths;
    private final Configuration conf;
    private final FileSystem fs;
    private final MemoryCache cache;
    private final TableFiles files;
    private final VersionLog log;
    private final Registration registration;

    private TableStore(
            TablePaths paths, Configuration conf, FileSystem fs, MemoryCache cache, Registration registration) {
        this.registration = registration;
        this.paths = paths;
        this.conf = conf;
        this.fs = fs;
        this.cache = cache;
        files = new TableFiles(fs, paths);
        log = new VersionLog(files);
    }

    /** The store at a Hadoop path, whether or not a table is there. */
    public static TableStore at(String location, Configuration conf) {
        Path path;
        try {
            path = new Path(location);
        } catch (IllegalArgumentException e) {
            throw VarveException.of(
                    "VARVE_NOT_A_TABLE",
                    "'" + location + "' is not a path: " + e.getMessage() + ".",
                    "Give the table's folder as an absolute path or a URI.",
                    e);
        }
        FileSystem fs = FileSystems.of(path, conf);
        String root = fs.makeQualified(path).toString();
        return new TableStore(new TablePaths(root), conf, fs, MemoryCache.METADATA, Registration.FOLDER);
    }

    /** The same table with every manifest read from storage, for checking the files themselves. */
    public TableStore uncached() {
        return new TableStore(paths, conf, fs, MemoryCache.NONE, registration);
    }

    /** The same folder, as a catalog holds it. */
    public TableStore with(Registration held) {
        return new TableStore(paths, conf, fs, cache, held);
    }

    public Registration registration() {
        return registration;
    }

    public CatalogCommits catalogCommits() {
        return new CatalogCommits(this, log);
    }

    public TablePaths paths() {
        return paths;
    }

    public Configuration conf() {
        return conf;
    }

    public TableFiles files() {
        return files;
    }

    /** Whether a version file exists, even a damaged one. */
    public boolean exists() {
        return lastSeen()
                        .filter(seen -> files.exists(TablePaths.versionFile(seen.version())))
                        .isPresent()
                || log.exists();
    }

    public Optional<TableVersion> latestIfExists() {
        return log.latest().map(catalogCommits()::newest);
    }

    /**
     * As {@link #latestIfExists}, but if this process has seen the newest version before, its requests do not wait for
     * one another. One call can miss a commit in a very rare race with an expiry, and two calls in a row cannot. So
     * use it where the table is looked up again before it is read, or where a missed commit is only found later.
     */
    public Optional<TableVersion> glanceAtLatest() {
        return lastSeen().filter(seen -> askWhetherNewest(seen).getAsBoolean()).or(this::latestIfExists);
    }

    /** On remote storage, the version that this process last saw as the newest. It may be of a dropped table. */
    public Optional<TableVersion> lastSeen() {
        return log.lastSeen();
    }

    /** Starts the requests of {@link #glanceAtLatest}. The result waits for their answers. */
    public BooleanSupplier askWhetherNewest(TableVersion version) {
        BooleanSupplier newestInFolder = log.askWhetherNewest(version);
        return () -> registration.commitAfter(version).isEmpty() && newestInFolder.getAsBoolean();
    }

    /** Reads the versions that lead up to {@code head}, and uncached, any later ones. */
    public VersionHistory history(TableVersion head) {
        return new VersionHistory(this, log, head);
    }

    public TableVersion latest() {
        return latestIfExists()
                .orElseThrow(() -> VarveException.of(
                        "VARVE_NOT_A_TABLE",
                        "There is no Varve table at " + paths.root() + ": it has no version file in "
                                + TablePaths.METADATA + "/.",
                        "Check the path, or create the table by writing to it."));
    }

    public TableVersion read(long version) {
        Optional<TableVersion> found = version < 0 ? Optional.empty() : log.read(version);
        long floor = floor();
        if (version >= 0 && version < floor) {
            throw expired("Version " + version, floor);
        }
        if (found.isPresent()) {
            return found.get();
        }
        TableVersion latest = latest();
        if (version == latest.version()) {
            return latest;
        } else if (version < 0 || version > latest.version()) {
            throw VarveException.of(
                    "VARVE_NO_SUCH_VERSION",
                    "The table at " + paths.root() + " has no version " + version + ".",
                    "Choose one from " + floor + " to " + latest.version() + ".");
        }
        // Read again, because the version may have been committed after the first read.
        return log.read(version).orElseThrow(() -> FileErrors.missing(files.name(TablePaths.versionFile(version))));
    }

    /** The last version committed at or before a time. */
    public TableVersion asOf(long micros) {
        return history(latest()).asOf(micros);
    }

    /** The oldest version that has not expired. */
    public long floor() {
        return log.floor();
    }

    /**
     * Marks all versions before {@code floor} as expired. The version {@code floor} must exist. The floor is never
     * lowered.
     */
    public void raiseFloor(long floor) {
        if (registration.keepsOtherWritersOut()) {
            catalogCommits().requireCopied(floor);
        }
        log.raiseFloor(floor);
    }

    /** Undoes the creation of a table that nobody has been given yet. Its data files and manifests stay. */
    public void withdrawFirstVersion() {
        discardHint();
        files.discard(TablePaths.versionFile(0));
        if (log.latest().isPresent()) {
            throw TableFiles.failure(
                    "remove", paths.resolve(TablePaths.versionFile(0)), new IOException("a table is still there"));
        }
    }

    /** Deletes the version hint to free its space. The next commit writes it again. */
    public void discardHint() {
        files.discard(TablePaths.HINT);
    }

    public List<ManifestFile> manifests(Snapshot snapshot) {
        FileRef list = snapshot.manifestList();
        if (list == null) {
            return List.of();
        }
        return cache.get(
                List.of(paths, list),
                () -> ManifestListFile.decode(bytes(list), files.name(list.path()))
                        .manifests(),
                manifests -> weight(list, manifests));
    }

    /** Reads the entries of a manifest, with all inherited numbers filled in. */
    public List<EntryWithStats> entries(ManifestFile manifest) {
        FileRef file = manifest.file();
        return cache.get(
                List.of(paths, manifest),
                () -> EncodedManifest.decode(bytes(file), manifest, files.name(file.path())),
                entries -> weight(file, entries));
    }

    /** Keeps the content of a new manifest or list, which the next query will otherwise fetch from remote storage. */
    public void remember(FileRef file, byte[] bytes) {
        if (files.isRemote()) {
            cache.put(List.of(file, paths), bytes, bytes.length);
        }
    }

    /**
     * Creates a small file in the folder {@code metadata}, which appears whole or not at all. Returns false if it exists.
     * On storage that is unsafe for commits, two calls at the same moment may both return true.
     */
    public boolean createOnce(String relative, byte[] bytes) {
        Path path = paths.resolve(relative);
        try {
            return exclusiveCreate(true).create(path, bytes);
        } catch (IOException | UncheckedIOException e) {
            throw TableFiles.failure("create", path, e);
        }
    }

    /** Fails if commits would not be safe on this storage. Writers call this before they write any file. */
    public void checkWritable(boolean singleWriter) {
        exclusiveCreate(singleWriter);
    }

    /** Fails if this release, or this way of reaching the table, must not commit after {@code head}. */
    public void checkWritable(TableVersion head) {
        head.checkWritable(paths.root());
        registration.checkWritable(head, paths.root());
    }

    public VersionPublisher publisher(boolean singleWriter) {
        return new VersionPublisher(paths, files, log, exclusiveCreate(singleWriter));
    }

    /** The error for a statement whose table was dropped while it ran, whether or not another table took its place. */
    public static VarveException replaced(String location) {
        return VarveException.of(
                "VARVE_TABLE_REPLACED",
                "The table at " + location
                        + " has been dropped since it was looked up: no table with its UUID is there now.",
                "Nothing was changed. To use a new table at that place, run the statement again. If it uses a view or a DataFrame of the old table, define that again first.");
    }

    private byte[] bytes(FileRef file) {
        Optional<byte[]> written = cache.find(List.of(file, paths));
        cache.remove(List.of(file, paths));
        return written.orElseGet(() -> files.read(file));
    }

    private ExclusiveCreate exclusiveCreate(boolean singleWriter) {
        return ExclusiveCreate.on(fs, paths.resolve(TablePaths.METADATA), singleWriter || !registration.racesInFolder())
                .orElseGet(() -> {
                    if (singleWriter || !registration.racesInFolder()) {
                        return ExclusiveCreate.withoutRaces(fs, paths.resolve(TablePaths.METADATA));
                    }
                    throw unsafe(paths, "the file system '" + fs.getUri().getScheme() + "'");
                });
    }

    static VarveException unsafe(TablePaths paths, String storage) {
        return VarveException.of(
                "VARVE_UNSAFE_STORAGE",
                "Cannot write to " + paths.root() + ": " + storage
                        + " cannot create a file only if it is absent, so two commits could overwrite each other.",
                "Use a local disk with hard links, HDFS, GCS, ABFS with a hierarchical namespace, or S3A from Hadoop 3.4.2 on; or use a jdbc catalog; or set the table property 'single-writer' = 'true' if no two commits will ever overlap, maintenance included.");
    }

    VarveException expired(String what, long floor) {
        return ErrorKind.VERSION_EXPIRED.error(
                what + " of the table at " + paths.root() + " has expired: the oldest that is kept is version " + floor
                        + ".",
                "Choose a later one. To keep versions for longer, tag them or raise 'history-retention'.");
    }

    private static long weight(FileRef file, List<?> records) {
        return file.size() * BYTES_PER_STORED_BYTE + (long) records.size() * BYTES_PER_RECORD;
    }
}
