package dev.varve.internal.data.writing;

import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.parquet.DataFileWriter;
import dev.varve.internal.data.parquet.NewTableFile;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.codec.Bitmaps;
import dev.varve.internal.storage.PendingWrites;
import dev.varve.internal.types.Field;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSError;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Creates and tracks the files of one task attempt or one commit, so that {@link #discard} can delete them if it fails.
 */
public final class StartedFiles {
    private static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(StartedFiles.class);

    private final WriteContext context;
    private final Queue<String> paths = new ConcurrentLinkedQueue<>();
    private final Set<NewTableFile> open = ConcurrentHashMap.newKeySet();

    private final @Nullable PendingWrites uploads;

    /** Each file is stored by the time that it is finished. */
    public StartedFiles(WriteContext context) {
        this(context, null);
    }

    private StartedFiles(WriteContext context, @Nullable PendingWrites uploads) {
        this.context = context;
        this.uploads = uploads;
    }

    /** For a task that encodes its next file during an upload. It must call {@link #awaitUploads} before it reports a file. */
    public static StartedFiles uploadingInBackground(WriteContext context) {
        return new StartedFiles(context, new PendingWrites());
    }

    public void awaitUploads() {
        if (uploads != null) {
            uploads.await();
        }
    }

    public DataFileWriter parquet(List<Field> fields, int[] ordinals) throws IOException {
        return new DataFileWriter(
                start(".parquet"),
                fields,
                ordinals,
                context.settings(),
                context.files().configuration());
    }

    public DeletionFile deletions(RoaringBitmap positions) {
        try (NewTableFile file = start(".deletions")) {
            return new DeletionFile(
                    file.path(), file.writeChecksummed(Bitmaps.encode(positions)), positions.getCardinality());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /**
     * Writes an overlay that has no columns. It records that a statement updated these rows without changing any value.
     */
    public Overlay overlayWithoutColumns(RoaringBitmap positions) throws IOException {
        try (NewTableFile file = start(".rows")) {
            ByteRange bitmap = file.writeChecksummed(Bitmaps.encode(positions));
            return new Overlay(
                    DataFile.plain(file.path(), bitmap.length(), bitmap, List.of(), DataFile.INHERITED, true),
                    bitmap,
                    positions.getCardinality());
        }
    }

    public WriteContext context() {
        return context;
    }

    public List<String> paths() {
        return List.copyOf(paths);
    }

    /** Takes over files that tasks have finished, so that {@link #discard} deletes them too. */
    public void adopt(List<String> finished) {
        paths.addAll(finished);
    }

    public void discard() {
        for (NewTableFile file : open) {
            try {
                file.abandon();
            } catch (IOException | RuntimeException e) {
                LOG.warn("Could not close {}", file.path(), e);
            }
        }
        if (uploads != null) {
            uploads.awaitEnd();
        }
        delete(context.files(), paths.stream());
    }

    /**
     * Deletes files that no commit refers to. A failure is only logged, because a file that is left behind does no harm
     * to the table.
     */
    public static void delete(TableAccess table, Stream<String> paths) {
        paths.map(table.paths()::resolve).forEach(path -> {
            try {
                table.fileSystem(path).delete(path, false);
            } catch (IOException | FSError e) {
                LOG.warn("Could not delete the unused file {}", path, e);
            }
        });
    }

    private NewTableFile start(String suffix) throws IOException {
        NewTableFile file = new NewTableFile(context.files(), suffix, uploads);
        paths.add(file.path());
        open.add(file);
        file.whenEnded(() -> open.remove(file));
        return file;
    }
}
