package dev.varve.internal.spark.write;

import dev.varve.internal.commit.CommitResult;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.NewFragment;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Commits a job's files, and deletes them afterwards only if it is certain that no version names them. */
public final class CommitAttempt {
    private final WriteContext context;
    private final StartedFiles outputs;
    private volatile boolean mayHaveLanded;

    public CommitAttempt(WriteContext context) {
        this.context = context;
        outputs = new StartedFiles(context);
    }

    /** Where files that the driver writes for this commit belong. */
    public StartedFiles outputs() {
        return outputs;
    }

    /**
     * Runs the commit. If it turns out to have been made before, the files are not needed and go.
     *
     * @param commit must do nothing that can fail once it has committed, since its exception condemns the files
     */
    public CommitResult run(Supplier<CommitResult> commit, Stream<String> files) {
        mayHaveLanded = true;
        CommitResult result;
        try {
            result = commit.get();
        } catch (RuntimeException e) {
            mayHaveLanded = ErrorKind.COMMIT_UNKNOWN.matches(e);
            throw e;
        }
        mayHaveLanded = result.applied();
        abort(files);
        return result;
    }

    public void abort(Stream<String> files) {
        if (!mayHaveLanded) {
            outputs.discard();
            StartedFiles.delete(context.files(), files);
        }
    }

    public static Stream<String> paths(List<NewFragment> fragments) {
        return fragments.stream().map(fragment -> fragment.file().path());
    }
}
