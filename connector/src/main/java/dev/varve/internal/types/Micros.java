package dev.varve.internal.types;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Instants as the format counts them: in microseconds since 1970. */
public final class Micros {
    private Micros() {}

    /** Unlike {@link ChronoUnit#between}, it does not pass through nanoseconds, which overflow within 300 years. */
    public static long of(Instant time) {
        return Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000L), time.getNano() / 1_000);
    }

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
