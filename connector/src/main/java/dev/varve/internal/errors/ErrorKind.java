package dev.varve.internal.errors;

import dev.varve.VarveException;
import org.jspecify.annotations.Nullable;

/**
 * The errors that Varve's own code catches and acts on. An error that is only shown to the user needs no entry here.
 */
public enum ErrorKind {
    CONFLICT("VARVE_CONFLICT"),
    /** The commit may have succeeded, so the writer must not delete its files. */
    COMMIT_UNKNOWN("VARVE_COMMIT_UNKNOWN"),
    TABLE_EXISTS("VARVE_TABLE_EXISTS"),
    CATALOG_MISMATCH("VARVE_CATALOG_MISMATCH"),
    VERSION_EXPIRED("VARVE_VERSION_EXPIRED"),
    MISSING_FILE("VARVE_MISSING_FILE"),
    CORRUPT_FILE("VARVE_CORRUPT_FILE"),
    UNSAFE_PATH("VARVE_UNSAFE_PATH"),
    INTERRUPTED("VARVE_INTERRUPTED"),
    STORAGE_FAILED("VARVE_STORAGE_FAILED");

    private final String code;

    ErrorKind(String code) {
        this.code = code;
    }

    public VarveException error(String problem, String remedy) {
        return error(problem, remedy, null);
    }

    public VarveException error(String problem, String remedy, @Nullable Throwable cause) {
        return VarveException.of(code, problem, remedy, cause);
    }

    /** Whether the failure is of this kind. Its causes are not looked at. */
    public boolean matches(Throwable failure) {
        return failure instanceof VarveException known && known.code().equals(code);
    }
}
