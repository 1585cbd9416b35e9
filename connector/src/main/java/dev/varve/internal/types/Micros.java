package dev.varve.internal.types;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Converts between instants and microseconds since 1970, the unit in which the format stores times. */
public final class Micros {
    private Micros() {}

    /** Avoids {@link ChronoUnit#between}, which computes in nanoseconds and overflows for times 300 years from 1970. */
    public static long of(Instant time) {
        return Math.addExact(Math.multiplyExact(time.getEpochSecond(), 1_000_000L), time.getNano() / 1_000);
    }

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
