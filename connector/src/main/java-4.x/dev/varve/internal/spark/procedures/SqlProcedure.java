package dev.varve.internal.spark.procedures;

import dev.varve.internal.spark.catalog.RegistryCatalog;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** A procedure as SQL's {@code CALL} sees it. */
public record SqlProcedure(Routine routine, RegistryCatalog catalog) implements UnboundProcedure, BoundProcedure {
    @Override
    public String name() {
        return routine.name();
    }

    @Override
    public String description() {
        return routine.description();
    }

    @Override
    public BoundProcedure bind(StructType arguments) {
        return this;
    }

    @Override
    public ProcedureParameter[] parameters() {
        return routine.parameters().stream()
                .map(parameter -> {
                    ProcedureParameter.Builder builder = ProcedureParameter.in(parameter.name(), parameter.type());
                    return (parameter.required() ? builder : builder.defaultValue("NULL")).build();
                })
                .toArray(ProcedureParameter[]::new);
    }

    @Override
    public boolean isDeterministic() {
        return false;
    }

    @Override
    public Iterator<Scan> call(InternalRow input) {
        Map<String, Object> arguments = new HashMap<>();
        for (int i = 0; i < input.numFields(); i++) {
            if (!input.isNullAt(i)) {
                Parameter parameter = routine.parameters().get(i);
                arguments.put(parameter.name(), input.get(i, parameter.type()));
            }
        }
        return List.<Scan>of(routine.run(SparkSession.active(), catalog, arguments))
                .iterator();
    }
}
