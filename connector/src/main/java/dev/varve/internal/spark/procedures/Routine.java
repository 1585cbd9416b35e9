package dev.varve.internal.spark.procedures;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalog.RegistryCatalog;
import dev.varve.internal.spark.systemtables.ComputedRows;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * The definition of a procedure. SQL's {@code CALL}, the Java API and the command line all run it.
 *
 * @param result the columns of the rows that it returns, in DDL
 * @param moreColumns by the name of an argument, a column that the rows also have if that argument is given
 */
public record Routine(
        String name,
        String description,
        List<Parameter> parameters,
        String result,
        Map<String, String> moreColumns,
        Function<Invocation, List<Row>> body) {
    public Routine(
            String name,
            String description,
            List<Parameter> parameters,
            String result,
            Function<Invocation, List<Row>> body) {
        this(name, description, parameters, result, Map.of(), body);
    }

    public static List<Routine> all() {
        return Stream.of(
                        CatalogRoutines.ALL,
                        PartitioningRoutines.ALL,
                        HistoryRoutines.ALL,
                        RollupRoutines.ALL,
                        MaintenanceRoutines.ALL,
                        ImportRoutines.ALL,
                        ExportRoutines.ALL,
                        ReportRoutines.ALL)
                .flatMap(List::stream)
                .toList();
    }

    public static Routine named(String name) {
        return all().stream()
                .filter(routine -> routine.name.equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> VarveException.of(
                        "VARVE_NO_SUCH_PROCEDURE",
                        "There is no procedure " + name + ".",
                        "Use one of "
                                + all().stream().map(Routine::name).sorted().toList() + "."));
    }

    public Parameter parameter(String given) {
        return parameters.stream()
                .filter(parameter -> parameter.name().equalsIgnoreCase(given))
                .findFirst()
                .orElseThrow(() -> VarveException.of(
                        "VARVE_INVALID_ARGUMENT",
                        name + " has no argument " + given + ".",
                        "Use some of "
                                + parameters.stream().map(Parameter::name).toList() + "."));
    }

    public void requireMandatory(Map<String, Object> arguments) {
        parameters.stream()
                .filter(parameter -> parameter.required() && !arguments.containsKey(parameter.name()))
                .findFirst()
                .ifPresent(missing -> {
                    throw VarveException.of(
                            "VARVE_INVALID_ARGUMENT",
                            name + " was called without a value for " + missing.name() + ".",
                            "Give one.");
                });
    }

    /**
     * Runs the procedure. {@code arguments} has Spark's internal values by name, and no entry for an absent argument.
     */
    public ComputedRows run(SparkSession spark, RegistryCatalog catalog, Map<String, Object> arguments) {
        requireMandatory(arguments);
        String columns = Stream.concat(
                        Stream.of(result),
                        arguments.keySet().stream().flatMap(given -> Stream.ofNullable(moreColumns.get(given))))
                .collect(Collectors.joining(", "));
        return new ComputedRows(StructType.fromDDL(columns), body.apply(new Invocation(spark, catalog, arguments)));
    }
}
