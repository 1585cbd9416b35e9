package dev.varve.internal.storage;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.codec.Bitmaps;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.roaringbitmap.RoaringBitmap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads and writes the small files of one table, by relative path, and names the file in every failure. */
public final class TableFiles {
    private static final Logger LOG = LoggerFactory.getLogger(TableFiles.class);
    private static final int MAX_BYTES = 1 << 30;

    private static final Pattern NO_SPACE =
            Pattern.compile("no space left|not enough space|quota ?exceeded", Pattern.CASE_INSENSITIVE);

    private final FileSystem fs;
    private final TablePaths paths;
    private final boolean remote;

    TableFiles(FileSystem fs, TablePaths paths) {
        this.fs = fs;
        this.paths = paths;
        remote = FileSystems.isRemote(new Path(paths.root()));
    }

    /** Writes a new file, durably where the storage can promise that. */
    public void write(String relative, byte[] bytes) {
        Path path = paths.resolve(relative);
        try {
            write(fs, path, bytes);
        } catch (IOException e) {
            throw failure("write", path, e);
        }
    }

    /** Removes a file that nothing refers to. If that fails it stays behind as an orphan. */
    public void discard(String relative) {
        discard(fs, paths.resolve(relative));
    }

    /** The positions that an overlay covers. */
    public RoaringBitmap coverage(Overlay overlay, int fragmentRows) {
        return bitmap(overlay.file().path(), overlay.coverage(), overlay.rows(), fragmentRows);
    }

    /** The positions that a deletion file holds. */
    public RoaringBitmap positions(DeletionFile file, int fragmentRows) {
        return bitmap(file.path(), file.bitmap(), file.rows(), fragmentRows);
    }

    /** The bytes of a file, checked against its recorded size and checksum. */
    byte[] read(FileRef file) {
        byte[] bytes = readIfPresent(file.path(), (int) Math.max(0, Math.min(file.size(), MAX_BYTES)))
                .orElseThrow(() -> FileErrors.missing(name(file.path())));
        if (!FileRef.of(file.path(), bytes).equals(file)) {
            throw FileErrors.corrupt(
                    name(file.path()),
                    bytes.length == file.size()
                            ? "its checksum does not match"
                            : "it does not have its recorded size of " + file.size() + " bytes");
        }
        return bytes;
    }

    /** Reads no more than one byte beyond {@code limit}. */
    public Optional<byte[]> readIfPresent(String relative, int limit) {
        Path path = paths.resolve(relative);
        try {
            return Optional.of(FileSystems.readUpTo(fs, path, limit + 1));
        } catch (IOException e) {
            if (isAbsence(fs, path, e)) {
                return Optional.empty();
            }
            throw failure("read", path, e);
        }
    }

    /** Whether calls to this table's storage wait for a server. */
    public boolean isRemote() {
        return remote;
    }

    /** Starts a call that may run beside others. On a local disk, it runs when its result is needed. */
    public <T> Pending<T> start(Supplier<T> call) {
        return isRemote() ? Pending.start(call) : Pending.whenNeeded(call);
    }

    /** On S3A this takes one request, where asking whether anything has the name takes two. */
    @SuppressWarnings("deprecation")
    public boolean isFolder(String relative) {
        Path path = paths.resolve(relative);
        try {
            return fs.isDirectory(path);
        } catch (IOException e) {
            throw failure("look for", path, e);
        }
    }

    /** Whether there is a file of this name. */
    @SuppressWarnings("deprecation")
    public boolean exists(String relative) {
        Path path = paths.resolve(relative);
        try {
            return isRemote() ? fs.isFile(path) : fs.exists(path);
        } catch (IOException e) {
            throw failure("look for", path, e);
        }
    }

    /** The names in a folder; absent if there is no such folder. */
    Optional<List<String>> list(String relative) {
        Path path = paths.resolve(relative);
        try {
            return Optional.of(Arrays.stream(fs.listStatus(path))
                    .map(status -> status.getPath().getName())
                    .toList());
        } catch (FileNotFoundException e) {
            return Optional.empty();
        } catch (IOException e) {
            throw failure("list", path, e);
        }
    }

    /** Replaces a file's content, neither atomically nor durably. */
    void overwrite(String relative, byte[] bytes) {
        Path path = paths.resolve(relative);
        try (OutputStream out = FileSystems.create(fs, path, true)) {
            out.write(bytes);
        } catch (IOException | FSError e) {
            throw failure("write", path, e);
        }
    }

    /** The path as errors show it. */
    public String name(String relative) {
        return paths.resolve(relative).toString();
    }

    /**
     * Writes a new file, and deletes it again if the write fails. It also catches {@link FSError}, which is how Hadoop
     * reports a failed write to a local disk.
     */
    static void write(FileSystem fs, Path path, byte[] bytes) throws IOException {
        FSDataOutputStream out = FileSystems.create(fs, path, false);
        try {
            FileSystems.finish(out, bytes);
        } catch (IOException | FSError e) {
            discard(fs, path);
            throw e instanceof IOException plain ? plain : new IOException(e.getMessage(), e);
        }
    }

    static void discard(FileSystem fs, Path path) {
        try {
            fs.delete(path, false);
        } catch (IOException | RuntimeException e) {
            LOG.warn("Could not remove the unused file {}: {}", path, e.toString());
        }
    }

    public static VarveException failure(String verb, Path path, Throwable cause) {
        return ErrorKind.STORAGE_FAILED.error(
                "Could not " + verb + " " + path + ": " + cause + ".",
                isOutOfSpace(cause)
                        ? "Free some space, as expire_snapshots and remove_orphan_files do, then try again."
                        : "Check that the storage is reachable and that this user has access, then try again.",
                cause);
    }

    /** Whether a failure comes from a full disk or an exhausted quota. */
    public static boolean isOutOfSpace(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .anyMatch(cause -> NO_SPACE.matcher(cause.toString()).find());
    }

    /**
     * Whether opening a file failed because the file does not exist. Java throws {@link FileNotFoundException} for any
     * local file that it cannot open, and appends the reason in brackets, in the system's language. After such a
     * message, this method asks the storage whether the file exists.
     */
    public static boolean isAbsence(FileSystem fs, Path path, IOException failure) {
        try {
            return failure instanceof FileNotFoundException
                    && !(String.valueOf(failure.getMessage()).endsWith(")") && fs.exists(path));
        } catch (IOException e) {
            failure.addSuppressed(e);
            return false;
        }
    }

    private RoaringBitmap bitmap(String relative, ByteRange range, long positions, int fragmentRows) {
        Path path = paths.resolve(relative);
        byte[] bytes = new byte[range.length()];
        try (RangeReader file = new RangeReader(fs, path, range.offset() + range.length())) {
            file.read(range.offset(), bytes, 0, bytes.length);
        }
        if (!ByteRange.of(range.offset(), bytes).equals(range)) {
            throw FileErrors.corrupt(path.toString(), "the checksum of its bitmap does not match");
        }
        RoaringBitmap bitmap = Bitmaps.decode(bytes, fragmentRows, path.toString());
        if (bitmap.getLongCardinality() != positions) {
            throw FileErrors.corrupt(
                    path.toString(), "its bitmap does not have the recorded " + positions + " positions");
        }
        return bitmap;
    }
}
