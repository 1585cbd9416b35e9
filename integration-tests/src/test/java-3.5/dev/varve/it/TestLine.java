package dev.varve.it;

import com.holdenkarau.spark.testing.JavaRDDComparisons;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import dev.varve.internal.spark.procedures.Routine;
import dev.varve.spark.Procedures;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;

/** What the tests do differently on Spark 3.5. */
final class TestLine {
    static final boolean SPARK_4 = false;

    private TestLine() {}

    /** There is no {@code CALL}, so the text is parsed as a function call and given to {@link Procedures}. */
    static Dataset<Row> call(SparkSession spark, String catalog, String procedure) {
        UnresolvedFunction function = (UnresolvedFunction)
                org.apache.spark.sql.functions.expr(procedure).expr();
        Routine routine = Routine.named(function.nameParts().head());
        Map<String, Object> arguments = new HashMap<>();
        for (Expression argument : ScalaCollections.list(function.arguments())) {
            String name = argument instanceof NamedArgumentExpression named
                    ? named.key()
                    : routine.parameters().get(arguments.size()).name();
            Expression value = argument instanceof NamedArgumentExpression named ? named.value() : argument;
            arguments.put(
                    name,
                    spark.sql("VALUES (0)")
                            .select(new org.apache.spark.sql.Column(value))
                            .collectAsList()
                            .get(0)
                            .get(0));
        }
        boolean qualifies = !spark.catalog().currentCatalog().equals(catalog);
        arguments.computeIfPresent(
                "table",
                (name, table) ->
                        qualifies && !table.toString().startsWith(catalog + ".") ? catalog + "." + table : table);
        return Procedures.call(spark, routine.name(), arguments);
    }

    static void assertSameRows(Dataset<Row> actual, Dataset<Row> expected) {
        JavaRDDComparisons.assertRDDEquals(
                expected.javaRDD().map(row -> row.mkString(",")),
                actual.javaRDD().map(row -> row.mkString(",")));
    }
}
