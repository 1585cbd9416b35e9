package dev.varve.spark;

import dev.varve.VarveException;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.spark.procedures.CommandLine;
import dev.varve.internal.spark.procedures.Invocation;
import dev.varve.internal.spark.procedures.Parameter;
import dev.varve.internal.spark.procedures.Routine;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.systemtables.ComputedRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs Varve's procedures without {@code CALL}, which Spark 3.5 lacks: from Java, from PySpark, or as a main class.
 *
 * <pre>
 * Procedures.call(spark, "maintain", Map.of("table", "lake.db.events")).show();
 * spark-submit --class dev.varve.spark.Procedures VARVE_JAR maintain --table lake.db.events
 * </pre>
 */
public final class Procedures {
    private Procedures() {}

    /**
     * Runs a procedure and waits for it to finish. It runs in the catalog that the argument {@code table} or {@code namespace} names,
     * or in the current catalog if that names none. A call with a {@code path} needs no catalog.
     *
     * @param spark a session that has the catalog
     * @param procedure the procedure's name, such as {@code rewrite_data_files}
     * @param arguments the arguments by name. A value has the argument's type, or is text as for an option. A null
     *     value leaves the argument out.
     * @return the rows that {@code CALL} would return
     */
    public static Dataset<Row> call(SparkSession spark, String procedure, Map<String, ?> arguments) {
        ComputedRows result = run(spark, Routine.named(procedure), arguments);
        return spark.createDataFrame(result.values(), result.readSchema());
    }

    /**
     * Runs the procedure that the command line names and prints its rows. The exit status is 0 on success, 1 if the
     * procedure fails or {@code verify} finds a fault, and 2 if the command line is wrong.
     *
     * @param args the procedure, then {@code --name value} for each argument; or {@code --help}
     */
    public static void main(String[] args) {
        List<String> given = List.of(args);
        CommandLine command;
        try {
            if (given.isEmpty() || given.contains("--help") || given.contains("-h")) {
                System.out.println(CommandLine.help(given));
                System.exit(given.isEmpty() ? 2 : 0);
            }
            command = CommandLine.parse(given);
        } catch (VarveException e) {
            System.err.println(e.getMessage());
            System.exit(2);
            return;
        }
        // Return normally on success. YARN counts a call to System.exit as a failure, even with the status 0.
        if (!succeeds(command)) {
            System.exit(1);
        }
    }

    private static boolean succeeds(CommandLine command) {
        SparkSession spark = SparkSession.builder()
                .appName("Varve " + command.routine().name())
                .getOrCreate();
        try {
            Dataset<Row> rows = call(spark, command.routine().name(), command.arguments());
            rows.show(Integer.MAX_VALUE, false);
            return !command.routine().name().equals("verify") || rows.isEmpty();
        } catch (VarveException e) {
            System.err.println(e.getMessage());
            return false;
        } finally {
            spark.stop();
        }
    }

    private static ComputedRows run(SparkSession spark, Routine routine, Map<String, ?> given) {
        Map<String, Object> arguments = new HashMap<>();
        given.forEach((name, value) -> {
            Parameter parameter = routine.parameter(name);
            if (value != null) {
                arguments.put(parameter.name(), parameter.internal(value, Sessions.zone(spark)));
            }
        });
        routine.requireMandatory(arguments);
        return SessionInternals.withActive(
                spark, () -> routine.run(spark, Invocation.catalogOf(spark, arguments), arguments));
    }
}
