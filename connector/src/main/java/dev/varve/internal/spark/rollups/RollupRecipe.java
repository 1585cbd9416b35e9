package dev.varve.internal.spark.rollups;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalog.TableChanges;
import dev.varve.internal.table.TableState;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/** The source and the query of a roll-up. The roll-up's table stores them in two properties. */
public record RollupRecipe(String source, String query) {
    static final String SOURCE = "materialize.source";
    static final String QUERY = "materialize.query";

    /** Uses the source and query that the call gives, and takes a missing one from the table's properties. */
    public static RollupRecipe of(TableState target, Optional<String> source, Optional<String> query) {
        return new RollupRecipe(
                source.orElseGet(() -> storedProperty(target, SOURCE, "source")),
                query.orElseGet(() -> storedProperty(target, QUERY, "query"))
                        .replaceFirst("[\\s;]+\\z", "")
                        .strip());
    }

    TableState saveIn(SparkSession spark, TableState target) {
        return TableChanges.edit(
                spark, target, editor -> editor.setProperty(SOURCE, source).setProperty(QUERY, query));
    }

    private static String storedProperty(TableState target, String property, String argument) {
        return Optional.ofNullable(target.version().properties().get(property))
                .orElseThrow(() -> VarveException.of(
                        "VARVE_INVALID_ARGUMENT",
                        "materialize was given no " + argument + ", and " + target.name() + " remembers none.",
                        "Give source and query on the first call."));
    }
}
