package dev.varve.internal.maintenance;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One thing that is wrong with a table.
 *
 * @param path the faulty file, relative to the table's root; absolute for an imported file
 */
public record TableFault(
        Kind kind, @Nullable String path, @Nullable Long fragment, String detail) implements Serializable {
    public enum Kind {
        MISSING_FILE,
        CORRUPT_FILE,
        FILE_SIZE,
        HISTORY,
        MANIFEST,
        TOTALS,
        PARTITION,
        TIME_RANGE,
        STATISTICS,
        CERTIFICATE,
        NOT_NULL,
        LINEAGE,
        UNIQUE_KEY
    }

    /** The fault to report when reading a file failed. */
    public static TableFault ofFile(@Nullable String path, @Nullable Long fragment, RuntimeException failure) {
        boolean missing = ErrorKind.MISSING_FILE.matches(failure);
        return new TableFault(
                missing ? Kind.MISSING_FILE : Kind.CORRUPT_FILE,
                path,
                fragment,
                failure instanceof VarveException ? String.valueOf(failure.getMessage()) : failure.toString());
    }

    /** Whether a failure means that the table is damaged, as opposed to a storage failure or a caller's mistake. */
    public static boolean isDamage(VarveException failure) {
        return Stream.of(ErrorKind.MISSING_FILE, ErrorKind.CORRUPT_FILE, ErrorKind.UNSAFE_PATH)
                .anyMatch(kind -> kind.matches(failure));
    }

    /** Removes duplicates. A file that is missing, corrupt or of the wrong size is reported only once. */
    public static List<TableFault> distinct(Stream<TableFault> faults) {
        Set<Object> seen = new HashSet<>();
        return faults.filter(fault -> seen.add(fault.path != null && fault.isFileDamage() ? fault.path : fault))
                .toList();
    }

    private boolean isFileDamage() {
        return kind == Kind.MISSING_FILE || kind == Kind.CORRUPT_FILE || kind == Kind.FILE_SIZE;
    }
}
