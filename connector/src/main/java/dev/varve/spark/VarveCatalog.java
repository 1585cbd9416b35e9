package dev.varve.spark;

import dev.varve.internal.spark.procedures.LineCatalog;

/**
 * A Spark catalog of Varve tables.
 *
 * <pre>
 * spark.sql.catalog.lake            dev.varve.spark.VarveCatalog
 * spark.sql.catalog.lake.warehouse  /data/lake
 * </pre>
 *
 * <p>The option {@code type} says where it keeps the tables' names: in the warehouse's tree of folders ({@code folder},
 * the default), in the session's metastore ({@code hive}), or in a database ({@code jdbc}). Spark 3.5 has no
 * {@code CALL}: run procedures there with {@link Procedures}.
 */
public final class VarveCatalog extends LineCatalog {
    /** Called by Spark. */
    public VarveCatalog() {}
}
