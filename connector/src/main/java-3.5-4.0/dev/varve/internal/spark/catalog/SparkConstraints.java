package dev.varve.internal.spark.catalog;

import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.spark.session.BackedByTable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;

/** Spark has no interface for constraints before 4.1. They are shown and set as table properties instead. */
public final class SparkConstraints {
    static final boolean HAVE_SYNTAX = false;

    /** A table that shows its constraints. */
    public interface OfTable extends BackedByTable {}

    /** A catalog that accepts constraints. */
    public interface OfCatalog extends StagingTableCatalog {}

    private SparkConstraints() {}

    static boolean apply(SparkSession spark, DefinitionEditor editor, TableChange change) {
        return false;
    }
}
