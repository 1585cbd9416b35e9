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

/**
 * Makes the commit that expiry and orphan removal need before they may delete files. On a full disk that commit fails,
 * and then no space could ever be freed. So this class frees a little space and tries again.
 */
final class ReclaimingCommit {
    private ReclaimingCommit() {}

    /**
     * Commits to main. If the disk is full, deletes the hint file and tries again. If it is still full, runs
     * {@code freeSpace} and tries a last time.
     */
    static TableVersion run(TableStore store, TableVersion base, Operation operation, Runnable freeSpace) {
        List<Runnable> beforeAttempt = List.of(() -> {}, store::discardHint, freeSpace);
        return Retry.upTo(beforeAttempt.size()).on(ReclaimingCommit::mayBeFull).run(attempt -> {
            beforeAttempt.get(attempt - 1).run();
            return Committer.commit(store, base, operation, CommitContext.main())
                    .version();
        });
    }

    /**
     * Hadoop gives no reason when it cannot create a folder, such as the one for a table's first floor file. A full
     * disk may be the cause.
     */
    private static boolean mayBeFull(RuntimeException failure) {
        return failure instanceof VarveException known
                && (TableFiles.isOutOfSpace(known)
                        || String.valueOf(known.getMessage()).contains("Mkdirs failed"));
    }
}
