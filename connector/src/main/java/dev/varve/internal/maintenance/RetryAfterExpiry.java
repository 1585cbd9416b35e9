package dev.varve.internal.maintenance;

import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.storage.TableStore;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableLong;

/** Runs work that reads a table's whole history again if an expiry took some of it away meanwhile. */
public final class RetryAfterExpiry {
    private static final int ATTEMPTS = 10;

    private RetryAfterExpiry() {}

    /** The result of {@code work}, which is given the floor, from a run during which the floor did not move. */
    public static <T> T read(TableStore store, LongFunction<T> work) {
        return run(store, floor -> {
            T result = work.apply(floor.longValue());
            return store.floor() == floor.longValue() ? Optional.of(result) : Optional.empty();
        });
    }

    /**
     * Repeats {@code work} while it comes back empty, or fails because an expiry has raised the floor above the one that it
     * relies on. The work is given the current floor, and must update it if it raises the floor itself.
     */
    static <T> T run(TableStore store, Function<MutableLong, Optional<T>> work) {
        MutableLong floor = new MutableLong();
        return Retry.upTo(ATTEMPTS)
                .on(failure -> mayBeDueToExpiry(failure) && store.floor() > floor.longValue())
                .untilPresent(attempt -> {
                    floor.setValue(store.floor());
                    return work.apply(floor);
                })
                .orElseThrow(() -> ErrorKind.CONFLICT.error(
                        "Cannot read the history of " + store.paths().root() + ": other expiries kept shortening it.",
                        "Nothing that the table needs was changed, and it is safe to run the call again."));
    }

    private static boolean mayBeDueToExpiry(RuntimeException failure) {
        return Stream.of(ErrorKind.MISSING_FILE, ErrorKind.VERSION_EXPIRED, ErrorKind.COMMIT_UNKNOWN)
                .anyMatch(kind -> kind.matches(failure));
    }
}
