package dev.varve.internal.errors;

import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/**
 * Repeats work that can lose a race. The work is given the number of the attempt, counted from 1.
 *
 * @param isTransient which failures are worth another attempt; any other is thrown at once
 */
public record Retry(int attempts, Predicate<RuntimeException> isTransient) {
    /** Returns a policy that treats no failure as transient. Use {@link #on} to add the failures to retry. */
    public static Retry upTo(int attempts) {
        return new Retry(attempts, failure -> false);
    }

    /** Also repeats after these failures. */
    public Retry on(Predicate<RuntimeException> failures) {
        return new Retry(attempts, isTransient.or(failures));
    }

    /** The result of the first attempt that does not fail. The failure of the last attempt is thrown. */
    public <T> T run(IntFunction<T> work) {
        return upTo(attempts - 1)
                .on(isTransient)
                .untilPresent(attempt -> Optional.of(work.apply(attempt)))
                .orElseGet(() -> work.apply(attempts));
    }

    /**
     * Repeats the work until it returns a value. The result is empty if every attempt returned nothing or failed with a
     * transient error.
     */
    public <T> Optional<T> untilPresent(IntFunction<Optional<T>> work) {
        for (int attempt = 1; attempt <= attempts; attempt++) {
            try {
                Optional<T> result = work.apply(attempt);
                if (result.isPresent()) {
                    return result;
                }
            } catch (RuntimeException e) {
                if (!isTransient.test(e)) {
                    throw e;
                }
            }
        }
        return Optional.empty();
    }
}
