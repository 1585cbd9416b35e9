package dev.varve.internal.spark.session;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;

/** Refers to columns by name. A name stays text, whatever it contains. */
public final class ColumnReferences {
    private ColumnReferences() {}

    public static String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    /** The parts of a table's name, as SQL reads it. */
    public static List<String> ofTable(SparkSession spark, String text) {
        try {
            return ScalaCollections.list(spark.sessionState().sqlParser().parseMultipartIdentifier(text));
        } catch (ParseException e) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "'" + text + "' is not the name of a table.",
                    "Name it as 'namespace.table', with backticks around unusual parts.",
                    e);
        }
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
