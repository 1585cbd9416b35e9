package dev.varve.internal.spark.catalyst;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.trees.CurrentOrigin;
import org.apache.spark.sql.catalyst.trees.Origin;

/**
 * Finds out from the call stack which part of Spark is calling. Spark makes the same call with the same arguments for
 * purposes that need different answers, so nothing else tells them apart.
 */
public final class SparkCaller {
    private static final String SESSION_CATALOG = "org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog";
    private static final String SPACE_OR_COMMENT = "(?:\\s|/\\*.*?\\*/|--[^\\n]*\\n)+";
    private static final Pattern BEFORE_ALTERED_NAME = Pattern.compile("(?is)\\b(?:ALTER|COMMENT" + SPACE_OR_COMMENT
            + "ON)" + SPACE_OR_COMMENT + "TABLE" + SPACE_OR_COMMENT + "\\z");
    private static final Pattern RENAME_OR_MOVE = Pattern.compile(
            "(?is)" + SPACE_OR_COMMENT + "(?:RENAME" + SPACE_OR_COMMENT + "TO|SET" + SPACE_OR_COMMENT + "LOCATION)\\b");

    /** Why Spark asks the {@code varve} format for a table. */
    public enum Purpose {
        /** {@code load}, of a batch or a stream. */
        READ,
        /** {@code save}. Spark calls again later with the rows. */
        SAVE,
        START_STREAMING_WRITE,
        CREATE_IN_SESSION_CATALOG,
        LOAD_FROM_SESSION_CATALOG,
        /** A change to columns or properties, which the session catalog makes without telling the table. */
        ALTER_IN_SESSION_CATALOG;

        public boolean usesSessionCatalog() {
            return this == CREATE_IN_SESSION_CATALOG
                    || this == LOAD_FROM_SESSION_CATALOG
                    || this == ALTER_IN_SESSION_CATALOG;
        }
    }

    private SparkCaller() {}

    public static Purpose purpose() {
        return StackWalker.getInstance()
                .walk(frames ->
                        frames.flatMap(frame -> purposeOf(frame).stream()).findFirst())
                .orElse(Purpose.READ);
    }

    /** Whether the analyzer is altering a table for a statement {@code WITH SCHEMA EVOLUTION}. */
    public static boolean isEvolvingSchema() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .anyMatch(name -> name.startsWith("org.apache.spark.sql.catalyst.analysis.")
                                && name.contains("SchemaEvolution")));
    }

    /** Whether Spark is running a {@code CREATE TABLE ... AS SELECT}, and so will append rows to the table that it creates. */
    public static boolean isCreatingFromQuery() {
        return isWithin(frame -> frame.getClassName().endsWith(".CreateTableAsSelectExec"));
    }

    public static boolean isShowingCreateTable() {
        return isWithin(frame -> frame.getClassName().endsWith(".ShowCreateTableExec"));
    }

    /** Whether the analyzer is about to add its own checks of a table's constraints to a write. */
    public static boolean isAddingConstraintChecks() {
        return isWithin(frame -> frame.getClassName().contains(".analysis.ResolveTableConstraints"));
    }

    /** Whether {@code DataFrameWriter} is comparing its partitioning with that of the table to which it appends. */
    public static boolean isComparingPartitioning() {
        return isWithin(frame -> frame.getMethodName().equals("checkPartitioningMatchesV2Table"));
    }

    private static boolean isWithin(Predicate<StackWalker.StackFrame> caller) {
        return StackWalker.getInstance().walk(frames -> frames.anyMatch(caller));
    }

    private static Optional<Purpose> purposeOf(StackWalker.StackFrame frame) {
        String caller = frame.getClassName();
        if (caller.equals(SESSION_CATALOG)) {
            return Optional.of(
                    frame.getMethodName().contains("createTable")
                            ? Purpose.CREATE_IN_SESSION_CATALOG
                            : isResolvingAlteredName()
                                    ? Purpose.ALTER_IN_SESSION_CATALOG
                                    : Purpose.LOAD_FROM_SESSION_CATALOG);
        } else if (caller.endsWith(".DataFrameWriter")) {
            return Optional.of(Purpose.SAVE);
        } else if (caller.endsWith(".DataStreamWriter")) {
            return Optional.of(Purpose.START_STREAMING_WRITE);
        }
        return Optional.of(Purpose.READ)
                .filter(unused -> caller.endsWith(".DataFrameReader") || caller.endsWith(".DataStreamReader"));
    }

    /**
     * Whether Spark is resolving the table of an {@code ALTER TABLE} or {@code COMMENT ON TABLE}, other than to rename
     * or move it. While Spark resolves a name, it records the name's position in the statement's text.
     */
    private static boolean isResolvingAlteredName() {
        Origin name = CurrentOrigin.get();
        if (name.sqlText().isEmpty()
                || name.startIndex().isEmpty()
                || name.stopIndex().isEmpty()) {
            return false;
        }
        String text = name.sqlText().get();
        return BEFORE_ALTERED_NAME
                        .matcher(StringUtils.left(
                                text, (Integer) name.startIndex().get()))
                        .find()
                && !RENAME_OR_MOVE
                        .matcher(StringUtils.substring(
                                text, (Integer) name.stopIndex().get() + 1))
                        .lookingAt();
    }
}
