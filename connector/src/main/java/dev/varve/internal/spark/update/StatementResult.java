package dev.varve.internal.spark.update;

import dev.varve.internal.format.DeletionFile;
import dev.varve.internal.format.FragmentChange;
import dev.varve.internal.format.FragmentFiles;
import dev.varve.internal.format.NewFragment;
import dev.varve.internal.spark.interop.Packed;
import dev.varve.internal.spark.write.CommitAttempt;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What one task of a statement reports to the driver. */
record StatementResult(List<NewFragment> added, long inserted, List<Updated> updated, List<Removed> removed)
        implements Serializable {

    /**
     * The rows that left one fragment.
     *
     * @param moved those of them that were written anew
     * @param file absent if they are all its rows, and none was moved
     */
    record Removed(
            long fragmentId,
            RoaringBitmap rows,
            RoaringBitmap moved,
            @Nullable DeletionFile file) implements Serializable {}

    /**
     * The updates to one fragment.
     *
     * @param touched every row that matched
     * @param moved those of them that were written anew
     * @param rows how many of them count as updated
     */
    record Updated(FragmentChange change, RoaringBitmap touched, RoaringBitmap moved, long rows)
            implements Serializable {}

    /** The results of all tasks that succeeded. */
    static List<StatementResult> of(@Nullable WriterCommitMessage[] messages) {
        return Packed.messages(messages, StatementResult.class).toList();
    }

    Stream<String> paths() {
        return Stream.of(
                        CommitAttempt.paths(added),
                        updated.stream()
                                .flatMap(each -> each.change().files().all().stream())
                                .map(FragmentFiles.Listed::path),
                        removed.stream()
                                .flatMap(each -> Stream.ofNullable(each.file()))
                                .map(DeletionFile::path))
                .flatMap(paths -> paths);
    }
}
