package dev.varve.internal.spark.procedures;

import dev.varve.internal.spark.catalog.RegistryCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.ProcedureCatalog;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;

/** The parts of a catalog that differ between Spark 3.5 and Spark 4, written for Spark 4. */
public class LineCatalog extends RegistryCatalog implements ProcedureCatalog {
    private static final String[] SYSTEM = {"system"};

    @Override
    public UnboundProcedure loadProcedure(Identifier name) {
        return new SqlProcedure(
                Routine.named(isSystem(name.namespace()) ? name.name() : name + " outside the namespace system"), this);
    }

    @SuppressWarnings("MissingOverride") // Since Spark 4.1.
    public Identifier[] listProcedures(String[] namespace) {
        return Routine.all().stream()
                .filter(routine -> isSystem(namespace))
                .map(routine -> Identifier.of(SYSTEM, routine.name()))
                .toArray(Identifier[]::new);
    }

    private static boolean isSystem(String[] namespace) {
        return namespace.length == 1 && namespace[0].equalsIgnoreCase(SYSTEM[0]);
    }
}
