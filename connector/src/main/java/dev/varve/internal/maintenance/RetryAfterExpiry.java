package dev.varve.internal.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.metadata.FileFaults;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionPublisher;
import java.util.Set;
import java.util.function.LongFunction;

/** Runs work that reads a table's whole history again if an expiry took some of it away meanwhile. */
public final class RetryAfterExpiry {
    private static final int ATTEMPTS = 10;

    private RetryAfterExpiry() {}

    /** The result of {@code work}, which is given the floor, from a run during which the floor did not move. */
    public static <T> T read(TableStore store, LongFunction<T> work) {
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            long floor = store.floor();
            try {
                T result = work.apply(floor);
                if (store.floor() == floor) {
                    return result;
                }
            } catch (VarveException e) {
                if (!isOvertaken(store, floor, e)) {
                    throw e;
                }
            }
        }
        throw outrun(store);
    }

    /** Whether a failure is owed to an expiry that has raised the floor above {@code floor}. */
    static boolean isOvertaken(TableStore store, long floor, VarveException failure) {
        return Set.of(FileFaults.MISSING, TableStore.EXPIRED, VersionPublisher.UNKNOWN)
                        .contains(failure.code())
                && store.floor() > floor;
    }

    static VarveException outrun(TableStore store) {
        return VarveException.of(
                "VARVE_CONFLICT",
                "Cannot read the history of " + store.paths().root() + ": other expiries kept shortening it.",
                "Nothing that the table needs was changed, and it is safe to run the call again.");
    }
}
