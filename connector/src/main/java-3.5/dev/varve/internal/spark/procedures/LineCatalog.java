package dev.varve.internal.spark.procedures;

import dev.varve.internal.spark.catalog.RegistryCatalog;
import dev.varve.internal.spark.catalyst.DeferredChecks;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;

/** The parts of a catalog that differ between Spark 3.5 and Spark 4, written for Spark 3.5. */
public class LineCatalog extends RegistryCatalog {
    @Override
    public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges) throws NoSuchTableException {
        boolean adds =
                privileges.contains(TableWritePrivilege.INSERT) && !privileges.contains(TableWritePrivilege.UPDATE);
        return adds ? DeferredChecks.forWrite(loadTable(name)) : super.loadTable(name, privileges);
    }
}
