package dev.varve.internal.spark.catalyst;

import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.StructType;

/**
 * Works round Spark's handling of {@code CHAR} and {@code VARCHAR} in a stream. For a batch, Spark turns them into
 * annotated strings. For a stream it does not, and then rejects its own plan. Yet {@code DESCRIBE} and {@code ALTER TABLE}
 * need the declared types, and all of them ask the table in the same way, so only the stack tells them apart.
 */
public final class StreamSchemas {
    /** The classes that make a stream's relation, in the Spark versions that are served. */
    private static final Pattern MAKES_STREAMS = Pattern.compile(
            "org\\.apache\\.spark\\.sql\\..*(RelationResolution|ResolveRelations|ResolveDataSource|DataSourceResolver|DataStreamReader).*");

    private StreamSchemas() {}

    /** A table's declared columns, in the form that the code which is asking the table for them needs. */
    public static StructType forCaller(StructType declared) {
        return CharVarcharUtils.hasCharVarchar(declared)
                        && MAKES_STREAMS.matcher(caller()).matches()
                ? CharVarcharUtils.replaceCharVarcharWithStringInSchema(declared)
                : declared;
    }

    private static String caller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                        .filter(name -> !name.startsWith("dev.varve.") && !name.equals(Table.class.getName()))
                        .findFirst())
                .orElse("");
    }
}
