package dev.varve.internal.data.writing;

import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.NewFragment;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What the {@link RowEditor} of one task reports to the driver. */
public record EditedRows(List<NewFragment> added, long inserted, List<Updated> updated, List<Removed> removed)
        implements Serializable {

    /**
     * The rows that were deleted from one fragment or moved out of it.
     *
     * @param moved the rows among them that were written to a new fragment
     * @param file the deletion file; null if the fragment lost all its rows and none of them was moved
     */
    public record Removed(
            long fragmentId,
            RoaringBitmap rows,
            RoaringBitmap moved,
            @Nullable DeletionFile file) implements Serializable {}

    /**
     * The updates to one fragment.
     *
     * @param touched every row that matched
     * @param moved the rows among them that were written to a new fragment
     * @param rows how many of the matched rows count as updated
     */
    public record Updated(FragmentChange change, RoaringBitmap touched, RoaringBitmap moved, long rows)
            implements Serializable {}

    public Stream<String> paths() {
        return Stream.of(
                        added.stream().map(fragment -> fragment.file().path()),
                        updated.stream()
                                .flatMap(each -> each.change().files().all().stream())
                                .map(FragmentFiles.Listed::path),
                        removed.stream()
                                .flatMap(each -> Stream.ofNullable(each.file()))
                                .map(DeletionFile::path))
                .flatMap(paths -> paths);
    }
}
