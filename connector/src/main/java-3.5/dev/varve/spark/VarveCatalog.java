package dev.varve.spark;

import dev.varve.internal.spark.catalog.WarehouseCatalog;
import dev.varve.internal.spark.catalyst.DeferredChecks;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;

/**
 * A Spark catalog of Varve tables, each at {@code <warehouse>/<namespace>/<name>}. Set {@code spark.sql.catalog.NAME}
 * to this class and {@code spark.sql.catalog.NAME.warehouse} to a folder. Spark 3.5 has no {@code CALL}: run procedures
 * with {@link Procedures}.
 */
public final class VarveCatalog extends WarehouseCatalog {
    /** Called by Spark. */
    public VarveCatalog() {}

    @Override
    public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges) throws NoSuchTableException {
        boolean adds =
                privileges.contains(TableWritePrivilege.INSERT) && !privileges.contains(TableWritePrivilege.UPDATE);
        return adds ? DeferredChecks.forWrite(loadTable(name)) : super.loadTable(name, privileges);
    }
}
