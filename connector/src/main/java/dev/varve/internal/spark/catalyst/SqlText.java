package dev.varve.internal.spark.catalyst;

import dev.varve.VarveException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.util.QuotingUtils;

/** Parses and quotes SQL as Spark does. */
public final class SqlText {
    private SqlText() {}

    /** The parts of a table's name. Fails if the text is not a name. */
    public static List<String> tableName(SparkSession spark, String text) {
        try {
            return parseName(spark, text);
        } catch (ParseException e) {
            throw VarveException.of(
                    "VARVE_INVALID_ARGUMENT",
                    "'" + text + "' is not the name of a table.",
                    "Name it as 'namespace.table', with backticks around unusual parts.",
                    e);
        }
    }

    /** The parts of a table's name, or an empty list if the text is not a name. */
    public static List<String> tableNameOrEmpty(SparkSession spark, String text) {
        try {
            return parseName(spark, text);
        } catch (ParseException notAName) {
            return List.of();
        }
    }

    /** Returns the parser's error, or empty if the text is exactly one query. */
    public static Optional<Exception> errorInQuery(SparkSession spark, String text) {
        try {
            spark.sessionState().sqlParser().parseQuery(text);
            // On Spark 3.5, only this second call rejects text that follows the query.
            spark.sessionState().sqlParser().parsePlan(text);
            return Optional.empty();
        } catch (ParseException e) {
            return Optional.of(e);
        }
    }

    public static String quoteIfNeeded(String name) {
        return QuotingUtils.quoteIfNeeded(name);
    }

    private static List<String> parseName(SparkSession spark, String text) throws ParseException {
        return ScalaCollections.list(spark.sessionState().sqlParser().parseMultipartIdentifier(text));
    }
}
