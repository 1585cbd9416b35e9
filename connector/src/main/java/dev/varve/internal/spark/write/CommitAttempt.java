package dev.varve.internal.spark.write;

import dev.varve.internal.commit.CommitResult;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.NewFragment;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Commits a job's files. It deletes them only when it is certain that no version of the table refers to them. */
public final class CommitAttempt {
    private final WriteContext context;
    private final StartedFiles outputs;
    private volatile boolean mayHaveCommitted;

    public CommitAttempt(WriteContext context) {
        this.context = context;
        outputs = new StartedFiles(context);
    }

    /** Tracks the files that the driver writes for this commit. */
    public StartedFiles outputs() {
        return outputs;
    }

    /**
     * Runs the commit. If the same transaction was already committed, the files are not needed and are deleted.
     *
     * @param commit must not fail after it has committed, because an exception lets {@link #abort} delete the files
     */
    public CommitResult run(Supplier<CommitResult> commit, Stream<String> files) {
        mayHaveCommitted = true;
        CommitResult result;
        try {
            result = commit.get();
        } catch (RuntimeException e) {
            mayHaveCommitted = ErrorKind.COMMIT_UNKNOWN.matches(e);
            throw e;
        }
        mayHaveCommitted = result.applied();
        abort(files);
        return result;
    }

    /** Deletes the files, unless the commit has succeeded or may have. */
    public void abort(Stream<String> files) {
        if (!mayHaveCommitted) {
            outputs.discard();
            StartedFiles.delete(context.files(), files);
        }
    }

    public static Stream<String> paths(List<NewFragment> fragments) {
        return fragments.stream().map(fragment -> fragment.file().path());
    }
}
