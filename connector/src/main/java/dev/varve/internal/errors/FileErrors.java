package dev.varve.internal.errors;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.varve.VarveException;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The errors for a table file that is damaged, missing or in an unsupported format. Each error names the file. */
public final class FileErrors {

    /** Decodes the bytes of a file. It may throw any exception if the bytes are invalid. */
    @FunctionalInterface
    public interface Decoding<T> {
        T run() throws IOException;
    }

    private FileErrors() {}

    public static VarveException corrupt(String path, String reason) {
        return corrupt(path, reason, null);
    }

    public static VarveException corrupt(String path, String reason, @Nullable Throwable cause) {
        return ErrorKind.CORRUPT_FILE.error(
                "The file " + path + " is damaged: " + reason + ".",
                "Restore it from a backup, or read a version of the table that does not use it.",
                cause);
    }

    public static VarveException missing(String path) {
        return ErrorKind.MISSING_FILE.error(
                "The file " + path + " belongs to the table but does not exist.",
                "If the version being read has just expired, run the query again. Otherwise restore the file from a backup.");
    }

    public static VarveException unsupported(String path, String requirement) {
        return VarveException.of(
                "VARVE_UNSUPPORTED_FORMAT",
                path + " needs " + requirement + ", which this release of Varve does not support.",
                "Upgrade Varve.");
    }

    /** Runs a decoding. Any exception other than a {@link VarveException} is reported as damage to the file. */
    public static <T> T decoding(String path, Decoding<T> decoding) {
        try {
            return decoding.run();
        } catch (VarveException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            throw corrupt(path, reason(e), e);
        }
    }

    /**
     * Checks a rule of the format. The exception becomes a corrupt-file error inside {@link #decoding}, and an
     * invalid-commit error inside a commit.
     */
    public static void require(boolean condition, String problem) {
        if (!condition) {
            throw new IllegalArgumentException(problem);
        }
    }

    private static String reason(Throwable failure) {
        if (failure.getCause() != null) {
            return reason(failure.getCause());
        }
        String message =
                failure instanceof JsonProcessingException json ? json.getOriginalMessage() : failure.getMessage();
        return message == null || failure instanceof NullPointerException ? "a required part is absent" : message;
    }
}
