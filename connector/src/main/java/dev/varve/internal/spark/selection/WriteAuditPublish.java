package dev.varve.internal.spark.selection;

import dev.varve.VarveException;
import dev.varve.internal.config.ValueParser;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.table.TableState;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Iceberg's session settings that keep writes off {@code main}. They apply to a table with {@code write.wap.enabled}. */
public final class WriteAuditPublish {
    private static final String BRANCH = "spark.wap.branch";
    private static final String ID = "spark.wap.id";

    private WriteAuditPublish() {}

    /**
     * Fails if the session keeps writes off {@code main}. Operations that can only change {@code main} call this first.
     */
    public static void requireOff(SparkSession spark, String tableName, TableVersion table, String operation) {
        Stream.of(BRANCH, ID)
                .filter(name -> setting(spark, table, name).isPresent())
                .findFirst()
                .ifPresent(name -> {
                    throw VarveException.of(
                            "VARVE_UNSUPPORTED_STATEMENT",
                            "Cannot run " + operation + " on " + tableName + " while " + name
                                    + " is set: it would publish its rows on main.",
                            "Run RESET " + name + " first.");
                });
    }

    /** A read uses the session's branch if that branch exists. */
    static TableState forRead(SparkSession spark, TableState table) {
        return setting(spark, table.version(), BRANCH)
                .filter(table.version().refs()::containsKey)
                .map(table::on)
                .orElse(table);
    }

    /** A write that names no branch goes to the session's. */
    public static TableState forWrite(SparkSession spark, TableState table) {
        if (setting(spark, table.version(), ID).isPresent()) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_OPTION",
                    "Cannot honour " + ID + " for " + table.name() + ": Varve stages writes only on branches.",
                    "Call create_branch, and set " + BRANCH + " in place of " + ID + ".");
        }
        return setting(spark, table.version(), BRANCH).map(table::on).orElse(table);
    }

    private static Optional<String> setting(SparkSession spark, TableVersion table, String name) {
        String enabled = table.properties().getOrDefault("write.wap.enabled", "false");
        return Optional.of(spark.conf().get(name, "").strip())
                .filter(value ->
                        !value.isEmpty() && ValueParser.flag("The table property 'write.wap.enabled'", enabled));
    }
}
