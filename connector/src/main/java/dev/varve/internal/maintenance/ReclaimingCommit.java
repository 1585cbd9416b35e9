package dev.varve.internal.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.storage.TableStore;
import java.util.List;

/** The commit that must precede a deletion of files. On a full disk it would be the one thing that keeps the disk full. */
final class ReclaimingCommit {
    private ReclaimingCommit() {}

    /** Commits to main. If there is no space, it gives up the hint and tries again, and then does the same with {@code makeRoom}. */
    static TableVersion run(TableStore store, TableVersion base, Operation operation, Runnable makeRoom) {
        List<Runnable> beforeAttempt = List.of(() -> {}, store::discardHint, makeRoom);
        return Retry.upTo(beforeAttempt.size()).on(ReclaimingCommit::mayBeFull).run(attempt -> {
            beforeAttempt.get(attempt - 1).run();
            return Committer.commit(store, base, operation, CommitContext.main())
                    .version();
        });
    }

    /** Hadoop does not say why it could not make a folder, such as that of a table's first floor. */
    private static boolean mayBeFull(RuntimeException failure) {
        return failure instanceof VarveException known
                && (TableFiles.isOutOfSpace(known)
                        || String.valueOf(known.getMessage()).contains("Mkdirs failed"));
    }
}
