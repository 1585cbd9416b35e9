package dev.varve.internal.spark.session;

import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;

/** Builds references to columns. Names are always quoted, so Spark never parses a name as an expression. */
public final class ColumnReferences {
    private ColumnReferences() {}

    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    public static NamedReference reference(String column) {
        return Expressions.column(quote(column));
    }

    public static org.apache.spark.sql.connector.expressions.SortOrder ascending(
            org.apache.spark.sql.connector.expressions.Expression key) {
        return Expressions.sort(key, org.apache.spark.sql.connector.expressions.SortDirection.ASCENDING);
    }

    public static String unquote(String text) {
        return text.length() > 1 && text.startsWith("`") && text.endsWith("`")
                ? text.substring(1, text.length() - 1).replace("``", "`")
                : text;
    }
}
