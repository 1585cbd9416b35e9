package dev.varve.internal.spark.registry;

import dev.varve.VarveException;
import dev.varve.internal.database.Database;
import dev.varve.internal.spark.catalyst.Metastore;
import dev.varve.internal.spark.session.Sessions;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Chooses the registry that a catalog's options describe. */
public final class Registries {
    /** Options with this prefix go to the JDBC driver. */
    private static final String DRIVER_PREFIX = "jdbc.";

    private static final Set<String> DATABASE_OPTIONS = Set.of("uri", "user", "password");

    /** Spark reads {@code defaultDatabase} itself. */
    private static final Pattern COMMON_OPTION = Pattern.compile("type|warehouse|defaultdatabase|d?fs\\..*");

    private final String catalog;
    private final CaseInsensitiveStringMap options;

    public Registries(String catalog, CaseInsensitiveStringMap options) {
        this.catalog = catalog;
        this.options = options;
    }

    /** Checks the options of a {@code VarveCatalog}. The result opens its registry for a session. */
    public Function<SparkSession, Registry> byType() {
        String type = options.getOrDefault("type", "folder").strip().toLowerCase(Locale.ROOT);
        return switch (type) {
            case "folder" -> folder();
            case "hive" -> hive();
            case "jdbc" -> jdbc();
            default ->
                throw invalid(
                        "The catalog " + catalog + " has the unknown type '" + type + "'.",
                        "Set " + setting("type") + " to folder, hive or jdbc.");
        };
    }

    /** Checks the options of a {@code VarveSessionCatalog}. The result opens its registry for a session. */
    public Function<SparkSession, Registry> ofSession() {
        refuseOptions("hive", name -> !COMMON_OPTION.matcher(name).matches());
        if (!options.getOrDefault("type", "hive").strip().equalsIgnoreCase("hive")) {
            throw invalid(
                    "The catalog " + catalog
                            + " always keeps its names in the session's metastore, so it has no other type.",
                    "Unset " + setting("type")
                            + ". For another type, define a second catalog with dev.varve.spark.VarveCatalog.");
        }
        return spark -> new MetastoreRegistry(spark, optionalWarehouse(), options.asCaseSensitiveMap());
    }

    /** Tolerates options that it does not know, unless they show that the user has forgotten the type. */
    private Function<SparkSession, Registry> folder() {
        refuseOptions("folder", "uri"::equals);
        String warehouse = warehouse();
        return spark -> new FolderRegistry(spark, warehouse, options.asCaseSensitiveMap());
    }

    private Function<SparkSession, Registry> hive() {
        Function<SparkSession, Registry> registry = ofSession();
        return spark -> {
            if (Metastore.isInMemory(spark)) {
                throw invalid(
                        "The catalog " + catalog
                                + " has the type hive, but this session has no metastore, so its names would be lost when Spark stops.",
                        "Start Spark with spark.sql.catalogImplementation=hive, or call enableHiveSupport().");
            }
            return registry.apply(spark);
        };
    }

    private Function<SparkSession, Registry> jdbc() {
        refuseOptions(
                "jdbc",
                name -> !COMMON_OPTION.matcher(name).matches()
                        && !DATABASE_OPTIONS.contains(name)
                        && !name.startsWith(DRIVER_PREFIX));
        Map<String, String> properties = new HashMap<>();
        options.asCaseSensitiveMap().forEach((name, value) -> {
            if (name.regionMatches(true, 0, DRIVER_PREFIX, 0, DRIVER_PREFIX.length())) {
                properties.put(name.substring(DRIVER_PREFIX.length()), value);
            }
        });
        Stream.of("user", "password")
                .filter(options::containsKey)
                .forEach(name -> properties.put(name, options.getOrDefault(name, "")));
        Database database =
                new Database(catalog, options.getOrDefault("uri", "").strip(), properties);
        String warehouse = warehouse();
        return spark ->
                new DatabaseRegistry(spark, database, Sessions.store(spark, warehouse, options.asCaseSensitiveMap()));
    }

    private void refuseOptions(String type, Predicate<String> refused) {
        options.keySet().stream().filter(refused).sorted().findFirst().ifPresent(name -> {
            throw invalid(
                    "The catalog " + catalog + " has the option '" + name + "', which has no meaning for the type "
                            + type + ".",
                    "Unset " + setting(name) + ", or correct " + setting("type")
                            + ". The type hive uses the session's metastore, whose address is spark.hadoop.hive.metastore.uris.");
        });
    }

    private Optional<String> optionalWarehouse() {
        return Optional.of(options.getOrDefault("warehouse", "")).filter(text -> !text.isBlank());
    }

    private String warehouse() {
        return optionalWarehouse()
                .orElseThrow(() -> VarveException.of(
                        "VARVE_NO_WAREHOUSE",
                        "The catalog " + catalog + " has no warehouse.",
                        "Set " + setting("warehouse") + " to a folder."));
    }

    private String setting(String option) {
        return "spark.sql.catalog." + catalog + "." + option;
    }

    private static VarveException invalid(String problem, String remedy) {
        return VarveException.of("VARVE_INVALID_CATALOG", problem, remedy);
    }
}
