package dev.varve.internal.maintenance;

import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import dev.varve.internal.storage.TableStore;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableLong;

/** Runs work that reads a table's history, and repeats it if a concurrent expiry deleted versions meanwhile. */
public final class RetryAfterExpiry {
    private static final int ATTEMPTS = 10;

    private RetryAfterExpiry() {}

    /** Calls {@code work} with the current floor, until the floor stays the same during a call. Returns that result. */
    public static <T> T read(TableStore store, LongFunction<T> work) {
        return run(store, floor -> {
            T result = work.apply(floor.longValue());
            return store.floor() == floor.longValue() ? Optional.of(result) : Optional.empty();
        });
    }

    /**
     * Calls {@code work} with the current floor. Repeats the call if it returns empty, or if it fails in a way that an
     * expiry can cause and the floor has risen. If the work raises the floor itself, it must store the new floor in its
     * argument.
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
