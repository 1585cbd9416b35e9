package dev.varve.partitioning;

import dev.varve.VarveException;
import org.jspecify.annotations.Nullable;

/** The rules and errors that time windows and list windows share. */
final class WindowRules {
    static final String DOTS = "..";
    static final String INVALID = "VARVE_INVALID_WINDOW";

    private WindowRules() {}

    static String text(Window window) {
        return window.size() == 1 ? window.first().toString() : window.first() + DOTS + window.last();
    }

    static VarveException reversed(PartitionKey first, PartitionKey last) {
        return VarveException.of(
                INVALID,
                "The window " + first + DOTS + last + " ends before it begins.",
                "Write first..last: " + last + DOTS + first + ".");
    }

    static Window require(@Nullable Window window, String table, String example) {
        if (window == null) {
            throw VarveException.of(
                    "VARVE_WINDOW_REQUIRED",
                    "Cannot write " + table + ": the run does not say which partitions it builds.",
                    "Give a window, such as " + example + ".");
        }
        return window;
    }

    static void checkAllowed(Window window, boolean allowWindow, String table) {
        if (window.size() > 1 && !allowWindow) {
            throw VarveException.of(
                    "VARVE_WINDOW_NOT_ALLOWED",
                    "Cannot write " + window.size() + " partitions (" + window + ") of " + table
                            + " in one run: the table does not allow windows.",
                    "Write one partition, or set 'allow-window' = 'true'.");
        }
    }
}
