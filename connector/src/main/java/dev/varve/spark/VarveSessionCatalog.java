package dev.varve.spark;

import dev.varve.internal.spark.sessioncatalog.SharedCatalog;

/**
 * Adds Varve tables to Spark's session catalog.
 *
 * <pre>
 * spark.sql.catalog.spark_catalog  dev.varve.spark.VarveSessionCatalog
 * </pre>
 *
 * <p>A table {@code USING varve} gets everything that it gets in a {@link VarveCatalog}. Every other table is passed on to
 * Spark's built-in catalog.
 */
public final class VarveSessionCatalog extends SharedCatalog {
    /** Called by Spark. */
    public VarveSessionCatalog() {}
}
