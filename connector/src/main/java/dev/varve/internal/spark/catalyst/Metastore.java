package dev.varve.internal.spark.catalyst;

import java.lang.reflect.Constructor;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalog;
import org.apache.spark.sql.catalyst.catalog.InMemoryCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.execution.datasources.v2.V2SessionCatalog;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * The session's metastore, reached beneath whatever catalog is installed as {@code spark_catalog}. Spark's exceptions pass
 * through these methods undeclared, checked ones included.
 */
public final class Metastore {
    private final ExternalCatalog tables;
    private final SparkSession spark;

    /**
     * What the metastore records about a table or view.
     *
     * @param provider the format of a data source table. Empty for anything else.
     * @param managed whether the metastore moves and deletes the table's files itself
     * @param properties the table's properties and options, which Spark would both pass to the format
     */
    public record Recorded(
            String name, String provider, String location, Map<String, String> properties, boolean managed) {}

    public Metastore(SparkSession spark) {
        this.spark = spark;
        tables = spark.sharedState().externalCatalog();
    }

    /** Whether Spark runs without Hive, and so forgets its tables when it stops. */
    public static boolean isInMemory(SparkSession spark) {
        return spark.sharedState().externalCatalog().unwrapped() instanceof InMemoryCatalog;
    }

    /** Spark's built-in catalog, for its databases. */
    public SupportsNamespaces databases() {
        return new V2SessionCatalog(spark.sessionState().catalog());
    }

    public Optional<Recorded> table(String database, String name) {
        try {
            return Optional.of(recorded(tables.getTable(stored(database), stored(name))));
        } catch (Exception e) {
            if (e instanceof NoSuchTableException || e instanceof NoSuchNamespaceException) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public List<Recorded> tablesIn(String database) {
        return ScalaCollections.list(tables.getTablesByName(stored(database), tables.listTables(stored(database))))
                .stream()
                .map(Metastore::recorded)
                .toList();
    }

    /** Records an external table without columns, because only the table's own files know its current ones. */
    public void create(String database, Recorded table) {
        CatalogStorageFormat storage = caseClass(
                CatalogStorageFormat.class,
                Map.of(
                        "locationUri", Option.apply(new Path(table.location()).toUri()),
                        "inputFormat", Option.empty(),
                        "outputFormat", Option.empty(),
                        "serde", Option.empty(),
                        "compressed", false,
                        "properties", ScalaCollections.of(Map.of()),
                        "serdeName", Option.empty()));
        tables.createTable(
                caseClass(
                        CatalogTable.class,
                        Map.of(
                                "identifier", new TableIdentifier(stored(table.name()), Option.apply(stored(database))),
                                "tableType", CatalogTableType.EXTERNAL(),
                                "storage", storage,
                                "schema", new StructType(),
                                "provider", Option.apply(table.provider()),
                                "owner", spark.sparkContext().sparkUser(),
                                "properties", ScalaCollections.of(table.properties()))),
                false);
    }

    /** The metastore leaves the files of an external table where they are. */
    public void rename(String database, String from, String to) {
        tables.renameTable(stored(database), stored(from), stored(to));
    }

    public void drop(String database, String name) {
        tables.dropTable(stored(database), stored(name), true, false);
    }

    private String stored(String name) {
        return SessionInternals.isCaseSensitive(spark) ? name : name.toLowerCase(Locale.ROOT);
    }

    private static Recorded recorded(CatalogTable table) {
        Map<String, String> properties = ScalaCollections.map(table.properties());
        properties.putAll(ScalaCollections.map(table.storage().properties()));
        boolean hasFormat =
                table.provider().isDefined() && table.storage().locationUri().isDefined();
        return hasFormat
                ? new Recorded(
                        table.identifier().table(),
                        table.provider().get(),
                        new Path(table.location()).toString(),
                        properties,
                        table.tableType().equals(CatalogTableType.MANAGED()))
                : new Recorded(table.identifier().table(), "", "", properties, false);
    }

    /**
     * Builds a Scala case class from named arguments, with the defaults for all others. The parameters of these classes
     * differ between Spark's releases, and Java can neither name an argument nor leave one out.
     */
    private static <T> T caseClass(Class<T> type, Map<String, Object> given) {
        Constructor<?> constructor = Arrays.stream(type.getConstructors())
                .max(Comparator.comparingInt(Constructor::getParameterCount))
                .orElseThrow();
        Parameter[] parameters = constructor.getParameters();
        Object[] arguments = new Object[parameters.length];
        try {
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = given.containsKey(parameters[i].getName())
                        ? given.get(parameters[i].getName())
                        : type.getMethod("apply$default$" + (i + 1)).invoke(null);
            }
            return type.cast(constructor.newInstance(arguments));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This Spark's " + type.getName() + " is not as expected", e);
        }
    }
}
