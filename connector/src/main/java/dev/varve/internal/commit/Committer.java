package dev.varve.internal.commit;

import dev.varve.VarveException;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.commit.conflicts.MissedCommits;
import dev.varve.internal.commit.conflicts.MissedCompaction;
import dev.varve.internal.commit.conflicts.VersionPrecondition;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.metadata.OrphanFence;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionPublisher;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Commits an operation. It checks the operation against the newest version, builds the next version and publishes it.
 * If another writer publishes first, it starts over.
 */
public final class Committer {
    private static final int MAX_ATTEMPTS = 200;
    private static final int MAX_LOSSES_OF_ONE_VERSION = 5;
    private static final int MAX_CATCH_UPS = 8;
    private static final int MAX_BACKOFF_FACTOR = 16;
    private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(3);

    /** A version that is ready to be published. */
    private record Draft(
            @Nullable TableVersion parent, TableVersion version, VersionPublisher publisher, long startNanos) {}

    private final TableStore store;
    private final @Nullable TableVersion base;
    private Operation operation;
    private final CommitContext context;
    private final StagedManifests staged;
    private final @Nullable MissedCommits missedCommits;
    private final boolean readUntouchedRows;
    private boolean publishing;
    private long lastLostVersion = -1;
    private int timesLost;

    private Committer(
            TableStore store,
            @Nullable TableVersion base,
            Operation operation,
            CommitContext context,
            Relocator relocator) {
        if ((base == null) != operation.createsTable()) {
            throw new IllegalArgumentException(
                    "Every operation but the creation of a table needs the version that it read");
        }
        this.store = store;
        this.base = base;
        this.operation = operation;
        this.context = context;
        staged = new StagedManifests(store);
        Footprint footprint = operation.footprint().orElse(null);
        missedCommits = base == null || footprint == null
                ? null
                : new MissedCommits(
                        store, base, context.ref(), footprint, compaction -> relocate(relocator, compaction));
        readUntouchedRows = footprint != null && footprint.readUntouchedRows();
    }

    /**
     * Commits an operation. After {@code VARVE_COMMIT_UNKNOWN} or an {@link Error}, the commit may have succeeded.
     * After any other exception, it did not. This method never deletes the operation's own files.
     *
     * @param base the version that the statement read; null only to create the table
     */
    public static CommitResult commit(
            TableStore store,
            @Nullable TableVersion base,
            Operation operation,
            CommitContext context,
            Relocator relocator) {
        Committer committer = new Committer(store, base, operation, context, relocator);
        CommitResult result;
        try {
            result = committer.run();
        } catch (Error e) {
            if (committer.publishing) {
                throw e;
            }
            committer.staged.discardAll();
            throw VarveException.of(
                    "VARVE_COMMIT_FAILED",
                    "A commit to " + store.paths().root() + " failed with " + e + ".",
                    "Nothing was changed. Remove the cause and run the statement again.",
                    e);
        } catch (RuntimeException e) {
            if (!ErrorKind.COMMIT_UNKNOWN.matches(e)) {
                committer.staged.discardAll();
            }
            if (e instanceof IllegalArgumentException) {
                throw VarveException.of(
                        "VARVE_INVALID_COMMIT",
                        "A commit to " + store.paths().root() + " would break the table's format: " + e.getMessage()
                                + ".",
                        "Nothing was changed. Unless the message names a limit, this is a fault in Varve: please report it.",
                        e);
            }
            throw e;
        }
        committer.staged.discardUnused();
        return result;
    }

    /** Commits without a means to write data files, so a compaction of the operation's fragments is a conflict. */
    public static CommitResult commit(
            TableStore store, @Nullable TableVersion base, Operation operation, CommitContext context) {
        return commit(store, base, operation, context, (changes, compaction) -> changes);
    }

    private Footprint relocate(Relocator relocator, MissedCompaction compaction) {
        operation = operation.relocated(changes -> relocator.relocate(changes, compaction));
        return operation.footprint().orElseThrow();
    }

    private CommitResult run() {
        return Retry.upTo(MAX_ATTEMPTS)
                .untilPresent(this::attempt)
                .orElseThrow(() -> ConflictErrors.because(
                        store, "other writers committed first " + MAX_ATTEMPTS + " times in a row"));
    }

    /** Empty if another writer published the version first. */
    private Optional<CommitResult> attempt(int number) {
        Optional<Draft> guessed = number == 1 ? draftOnLastSeen() : Optional.empty();
        Draft draft;
        if (guessed.isPresent()) {
            draft = guessed.get();
        } else {
            TableVersion head = catchUp();
            if (head != null && context.isRecordedIn(head)) {
                staged.beginAttempt(OrphanFence.at(head));
                return Optional.of(new CommitResult(head, false));
            }
            draft = draftOn(head);
        }
        publishing = true;
        if (store.registration().publish(store, draft.parent(), draft.version(), draft.publisher())) {
            return Optional.of(new CommitResult(draft.version(), true));
        }
        publishing = false;
        requireProgress(draft.version().version());
        backOff(number, System.nanoTime() - draft.startNanos());
        return Optional.empty();
    }

    /**
     * After a lost race, the next attempt normally builds on the winner's version. If the same number is lost again and
     * again, its file is a stray version of a dropped table. Only its writer can remove that file safely.
     */
    private void requireProgress(long lostVersion) {
        timesLost = lostVersion == lastLostVersion ? timesLost + 1 : 1;
        lastLostVersion = lostVersion;
        if (timesLost == MAX_LOSSES_OF_ONE_VERSION) {
            throw VarveException.of(
                    "VARVE_STRAY_VERSION",
                    "Cannot commit to " + store.paths().root() + ": "
                            + store.files().name(TablePaths.versionFile(lostVersion))
                            + " is in the way. It was written late, by a commit to a dropped table that was in the same place.",
                    "Nothing was changed. If the file is still there when that writer has stopped, delete it and run the statement again.");
        }
    }

    /** Builds the version after {@code head}, and stores its manifests. */
    private Draft draftOn(@Nullable TableVersion head) {
        long start = System.nanoTime();
        staged.beginAttempt(head == null ? OrphanFence.NONE : OrphanFence.at(head));
        VersionBuilder next = new VersionBuilder(store, base, head, context, staged, readUntouchedRows);
        operation.applyTo(next);
        TableVersion version = next.build();
        staged.awaitWrites();
        return new Draft(head, version, next.publisher(), start);
    }

    /**
     * Builds on the version that this process saw last, and meanwhile asks whether that is still the newest. This saves
     * waiting for remote storage three times. Empty if there is no such version, or if it is out of date.
     */
    private Optional<Draft> draftOnLastSeen() {
        TableVersion guess = store.lastSeen().orElse(null);
        if (base == null
                || guess == null
                || !operation.writesOnlyManifests()
                || !guess.uuid().equals(base.uuid())
                || context.isRecordedIn(guess)
                || (missedCommits != null && !guess.commitUuid().equals(base.commitUuid()))) {
            return Optional.empty();
        }
        BooleanSupplier isNewest = store.askWhetherNewest(guess);
        Draft draft;
        try {
            check(guess);
            draft = draftOn(guess);
        } catch (RuntimeException e) {
            // The cause may be that the guess is out of date. If it is not, the ordinary attempt fails too.
            staged.discardAll();
            return Optional.empty();
        }
        return isNewest.getAsBoolean() ? Optional.of(draft) : Optional.empty();
    }

    /**
     * Reads the newest version and checks the operation against it. A busy table gets more commits during the check, so
     * this repeats, a limited number of times, until there is no new commit.
     */
    private @Nullable TableVersion catchUp() {
        for (int round = 1; ; round++) {
            TableVersion head = store.latestIfExists().orElse(null);
            if (base != null && !new VersionPrecondition.TableUuid(base.uuid()).holds(head)) {
                throw TableStore.replaced(store.paths().root());
            }
            if (head == null || context.isRecordedIn(head)) {
                return head;
            }
            check(head);
            if (missedCommits == null || !missedCommits.checkUpTo(head) || round == MAX_CATCH_UPS) {
                return head;
            }
        }
    }

    private void check(TableVersion head) {
        TableVersion read = base;
        if (read == null) {
            throw ErrorKind.TABLE_EXISTS.error(
                    "Cannot create a table at " + store.paths().root() + ": there is one already ("
                            + new VersionPrecondition.Create().type() + ").",
                    "Write to the existing table, replace it, or choose another place.");
        }
        store.checkWritable(head);
        if (head.version() < read.version()) {
            throw ConflictErrors.because(
                    store, "the table's files were put back from version " + read.version() + " to " + head.version());
        }
        if (head.generation() != read.generation()) {
            throw ConflictErrors.withFirstVersion(
                    store,
                    read,
                    head,
                    version -> version.generation() != read.generation(),
                    "replaced the table or changed its time columns");
        }
        for (VersionPrecondition precondition : operation.preconditions(read, context.ref())) {
            if (!precondition.holds(head)) {
                throw ConflictErrors.withFirstVersion(
                        store,
                        read,
                        head,
                        version -> !precondition.holds(version),
                        precondition.violation() + " (" + precondition.type() + ")");
            }
        }
    }

    /**
     * Waits for a random multiple of the duration of the last attempt, so the delay adapts to the speed of the storage.
     */
    private static void backOff(int attempt, long attemptNanos) {
        long factor = Math.min(MAX_BACKOFF_FACTOR, 1L << Math.min(attempt - 1, 30));
        try {
            TimeUnit.NANOSECONDS.sleep(
                    ThreadLocalRandom.current().nextLong(1 + Math.min(MAX_BACKOFF_NANOS, attemptNanos * factor)));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ErrorKind.INTERRUPTED.error(
                    "The commit was interrupted, and nothing was changed.", "Run the statement again.", e);
        }
    }
}
