package dev.varve.internal.spark.catalyst;

import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.types.StructType;

/**
 * Works around Spark's handling of {@code CHAR} and {@code VARCHAR} in a stream.
 *
 * <p>For a batch read, Spark converts these types to annotated strings. For a stream it does not, and then rejects its
 * own plan, so the table must convert them. But {@code DESCRIBE} and {@code ALTER TABLE} need the declared types. All
 * these callers ask for the schema in the same way, so only the call stack tells them apart.
 */
public final class StreamSchemas {
    /** The classes that create a stream's relation, in the supported Spark versions. */
    private static final Pattern MAKES_STREAMS = Pattern.compile(
            "org\\.apache\\.spark\\.sql\\..*(RelationResolution|ResolveRelations|ResolveDataSource|DataSourceResolver|DataStreamReader).*");

    private StreamSchemas() {}

    /** Returns the schema with annotated strings if the caller may be creating a stream, and otherwise unchanged. */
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
