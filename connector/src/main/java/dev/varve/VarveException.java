package dev.varve;

import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.jspecify.annotations.Nullable;

/**
 * Every failure that Varve reports. The message gives the problem, its cause and the remedy. Within Spark it is also a
 * {@code SparkThrowable}, whose condition is the {@link #code}.
 */
public sealed class VarveException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final boolean HAS_SPARK =
            VarveException.class.getResource("/org/apache/spark/SparkThrowable.class") != null;

    private final String code;

    /**
     * Creates a failure with no underlying exception.
     *
     * @param code a stable name such as {@code VARVE_NOT_A_TABLE}
     * @param problem a sentence that says what failed and why
     * @param remedy a sentence that says what to do
     */
    public VarveException(String code, String problem, String remedy) {
        this(code, problem, remedy, null);
    }

    /** Creates a failure that {@code cause} brought about. */
    public VarveException(String code, String problem, String remedy, @Nullable Throwable cause) {
        super("[" + code + "] " + problem + " " + remedy, cause);
        this.code = code;
    }

    /** As the constructor, but a {@code SparkThrowable} wherever Spark is present. */
    public static VarveException of(String code, String problem, String remedy) {
        return of(code, problem, remedy, null);
    }

    /** The same, for a failure that {@code cause} brought about. */
    public static VarveException of(String code, String problem, String remedy, @Nullable Throwable cause) {
        return HAS_SPARK
                ? InSpark.create(code, problem, remedy, cause)
                : new VarveException(code, problem, remedy, cause);
    }

    /** The kind of failure. Codes stay the same from release to release; messages may not. */
    public String code() {
        return code;
    }

    @Override
    @SuppressWarnings("OverrideThrowableToString") // Programs that match the text keep finding the public class.
    public String toString() {
        return VarveException.class.getName() + ": " + getMessage();
    }

    /**
     * A class of its own, because {@code dev.varve.partitioning} must load without Spark. It does not extend {@code
     * SparkRuntimeException}, since a Spark Connect client would then look the code up among Spark's own, and fail.
     */
    private static final class InSpark extends VarveException implements SparkThrowable {
        private static final long serialVersionUID = 1L;

        private InSpark(String code, String problem, String remedy, @Nullable Throwable cause) {
            super(code, problem, remedy, cause);
        }

        /** With {@code new} in the outer class, the JVM would load this one in order to verify that. */
        static VarveException create(String code, String problem, String remedy, @Nullable Throwable cause) {
            return new InSpark(code, problem, remedy, cause);
        }

        @SuppressWarnings({"MissingOverride", "EffectivelyPrivate", "UnusedMethod"}) // Since Spark 4.0.
        public String getCondition() {
            return code();
        }

        @Override
        @SuppressWarnings("deprecation")
        public String getErrorClass() {
            return code();
        }

        /** The two states that SQL clients know for a transaction: one that can be run again, and one of unknown outcome. */
        @Override
        public @Nullable String getSqlState() {
            return switch (code()) {
                case "VARVE_CONFLICT" -> "40001";
                case "VARVE_COMMIT_UNKNOWN" -> "40003";
                default -> null;
            };
        }

        /** Spark's JSON error formats show these in place of the message. */
        @Override
        public Map<String, String> getMessageParameters() {
            return Map.of("message", String.valueOf(getMessage()));
        }
    }
}
