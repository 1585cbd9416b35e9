package dev.varve.it;

import dev.varve.spark.VarveExtensions;
import java.nio.file.Path;
import java.util.Objects;
import java.util.UUID;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.runtime.BoxedUnit;

/** The one Spark context of the tests, with a session that has the extension and one that has not. */
final class Sparks {
    static final Path WAREHOUSE =
            Path.of("target", "warehouse", UUID.randomUUID().toString()).toAbsolutePath();
    static final Path ICEBERG_WAREHOUSE = WAREHOUSE.resolveSibling(WAREHOUSE.getFileName() + "-iceberg");
    static final SparkSession PLAIN = builder().getOrCreate();
    static final SparkSession EXTENDED = fresh(builder().withExtensions(new VarveExtensions()));

    /** Sessions of the same context whose metastore is Spark's embedded Hive. It starts when a test first needs it. */
    static final class WithHive {
        static final SparkSession PLAIN = fresh(builder());
        static final SparkSession EXTENDED = withExtensions(new VarveExtensions());

        private WithHive() {}

        @SafeVarargs
        static SparkSession withExtensions(scala.Function1<SparkSessionExtensions, BoxedUnit>... extensions) {
            SparkSession.Builder builder = builder();
            for (scala.Function1<SparkSessionExtensions, BoxedUnit> extension : extensions) {
                builder.withExtensions(extension);
            }
            return fresh(builder);
        }

        private static SparkSession.Builder builder() {
            Objects.requireNonNull(Sparks.PLAIN);
            return Sparks.builder()
                    .enableHiveSupport()
                    .config("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        }
    }

    static {
        System.setProperty("derby.stream.error.file", "target/derby.log");
    }

    private Sparks() {}

    private static SparkSession fresh(SparkSession.Builder builder) {
        SparkSession.clearActiveSession();
        SparkSession.clearDefaultSession();
        return builder.getOrCreate();
    }

    private static SparkSession.Builder builder() {
        return SparkSession.builder()
                .master("local[2,2]")
                .config("spark.ui.enabled", "false")
                .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                .config("spark.sql.sources.v2.bucketing.enabled", "true")
                .config("spark.sql.sources.v2.bucketing.pushPartValues.enabled", "true")
                .config("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED")
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.driver.bindAddress", "127.0.0.1")
                .config("spark.sql.shuffle.partitions", "3")
                .config("spark.sql.session.timeZone", "UTC")
                .config("spark.sql.datetime.java8API.enabled", "true")
                .config("spark.sql.timeType.enabled", "true")
                .config("spark.sql.ui.retainedExecutions", "5")
                .config("spark.sql.codegen.cache.maxEntries", "2000")
                .config("spark.sql.warehouse.dir", WAREHOUSE.resolve("session").toString())
                .config("spark.hadoop.fs.file.impl", WatchedFiles.Mount.class.getName())
                .config("spark.hadoop.fs.far.impl", WatchedFiles.Far.class.getName())
                .config("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
                .config("spark.sql.catalog.ice.type", "hadoop")
                .config("spark.sql.catalog.ice.cache-enabled", "false")
                .config("spark.sql.catalog.ice.warehouse", ICEBERG_WAREHOUSE.toString())
                .config("spark.sql.catalog.lake", "dev.varve.spark.VarveCatalog")
                .config("spark.sql.catalog.lake.warehouse", WAREHOUSE.toString());
    }
}
