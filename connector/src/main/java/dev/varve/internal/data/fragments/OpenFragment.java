package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.imported.ImportedFile;
import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.parquet.OpenDataFile;
import dev.varve.internal.data.parquet.ParquetInput;
import dev.varve.internal.data.parquet.Prefetcher;
import dev.varve.internal.data.parquet.SearchIndex;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.codec.Bitmaps;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.TablePaths;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Holds the footers and bitmaps of one fragment. Each is loaded on first use, and is shared by the readers of this
 * object.
 */
public final class OpenFragment implements AutoCloseable {
    private static final int SEGMENT_ROWS = 1 << 17;

    private static final long SMALL_FILE_BYTES = 256 << 10;
    private static final long SMALL_FILES_BUDGET = 8 << 20;

    private final ReadContext context;
    private final Fragment fragment;
    private final Prefetcher prefetcher;
    private final ExpectedReads expectedReads;
    private final boolean remote;
    private final Map<String, FileBytes> bytes = new HashMap<>();
    private final Map<String, OpenDataFile> inputs = new HashMap<>();
    private final Map<String, RoaringBitmap> coverages = new HashMap<>();
    private final Set<String> mergedOverlays = new HashSet<>();
    private @Nullable RoaringBitmap deleted;
    private long smallFileBytes;

    public OpenFragment(ReadContext context, Fragment fragment) {
        this(context, fragment, new Prefetcher(context.budget().prefetchBytes(), new ReadCounts()));
    }

    OpenFragment(ReadContext context, Fragment fragment, Prefetcher prefetcher) {
        this.context = context;
        this.fragment = fragment;
        this.prefetcher = prefetcher;
        expectedReads = new ExpectedReads(this, prefetcher);
        TablePaths paths = context.files().paths();
        remote = fragment.files().data().stream().anyMatch(file -> FileSystems.isRemote(paths.resolve(file)));
    }

    public Fragment fragment() {
        return fragment;
    }

    public RoaringBitmap deleted() {
        if (deleted == null) {
            ahead().deletions();
            RoaringBitmap all = new RoaringBitmap();
            for (DeletionFile file : fragment.files().deletions()) {
                try (FileBytes in = bytes(file)) {
                    all.or(Bitmaps.decode(
                            in.read(file.bitmap()),
                            fragment.rows(),
                            context.files().paths().resolve(file.path()).toString()));
                }
            }
            deleted = all;
        }
        return deleted;
    }

    /** The positions that are not deleted. */
    public RoaringBitmap live() {
        return RoaringBitmap.flip(deleted(), 0L, fragment.rows());
    }

    public RoaringBitmap coverage(Overlay overlay) {
        return coverages.computeIfAbsent(overlay.file().path(), path -> {
            try (FileBytes in = bytes(overlay.file())) {
                return Bitmaps.decode(in.read(overlay.coverage()), fragment.rows(), path);
            }
        });
    }

    /**
     * The position after the last row of the segment that starts at {@code start}. A segment is a range of rows that is
     * read as a unit. It lies within one row group of every data file that holds one of the columns.
     */
    public int segmentEnd(int start, Collection<Integer> columnIds) {

        long end = fragment.rows();
        int latestGroupStart = 0;
        for (int column : columnIds) {
            Optional<OpenDataFile> base = fragment.files().base(column).map(this::data);
            if (base.isPresent()) {
                end = Math.min(end, base.get().groupEnd(start));
                latestGroupStart = Math.max(latestGroupStart, base.get().groupStart(start));
            }
        }
        // Count from the start of the row group, so that segments end at page boundaries.
        return (int) Math.min(end, (long) start + SEGMENT_ROWS - (start - latestGroupStart) % SEGMENT_ROWS);
    }

    @Override
    public void close() {
        bytes.values().forEach(prefetcher::drop);
        inputs.values().forEach(OpenDataFile::close);
        bytes.values().forEach(FileBytes::close);
        prefetcher.startWaitingBlocks();
    }

    /** Announces what is going to be read. */
    public ExpectedReads ahead() {
        return expectedReads;
    }

    boolean isRemote() {
        return remote;
    }

    /** The files that have been read from or announced. */
    Collection<FileBytes> files() {
        return bytes.values();
    }

    ReadContext context() {
        return context;
    }

    /** The approximate heap taken by the footers and by the small files that are kept in memory. */
    long heldBytes() {
        return smallFileBytes
                + inputs.values().stream().mapToLong(OpenDataFile::heldBytes).sum();
    }

    OpenDataFile data(DataFile file) {
        return input(file, fragment.rows());
    }

    /** The search indexes of one of the fragment's data files. An imported file has none, and is not opened. */
    public Optional<SearchIndex> searchIndex(DataFile file) {
        return file.imported() == null ? data(file).searchIndex() : Optional.empty();
    }

    OpenDataFile values(Overlay overlay) {
        mergedOverlays.add(overlay.file().path());
        return input(overlay.file(), overlay.rows());
    }

    int overlaysMerged() {
        return mergedOverlays.size();
    }

    OpenDataFile input(DataFile file, long rows) {
        return inputs.computeIfAbsent(
                file.path(),
                path -> file.imported() != null
                        ? ImportedFile.open(bytes(file), file, context.files().configuration())
                        : new ParquetInput(
                                bytes(file), file, rows, context.files().configuration()));
    }

    /** A small local file is read whole and kept, so that it is opened once. A remote one is fetched ahead instead. */
    FileBytes bytes(DataFile file) {
        return bytes.computeIfAbsent(file.path(), path -> {
            FileBytes opened =
                    new FileBytes(context.files(), context.files().paths().resolve(file), file.size(), prefetcher);
            if (!remote && file.size() <= SMALL_FILE_BYTES && smallFileBytes + file.size() <= SMALL_FILES_BUDGET) {
                smallFileBytes += file.size();
                opened.keepWhole();
            }
            return opened;
        });
    }

    FileBytes bytes(DeletionFile file) {
        return bytes.computeIfAbsent(
                file.path(),
                path -> new FileBytes(
                        context.files(),
                        context.files().paths().resolve(path),
                        file.bitmap().length(),
                        prefetcher));
    }
}
