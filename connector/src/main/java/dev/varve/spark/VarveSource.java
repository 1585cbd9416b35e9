package dev.varve.spark;

import dev.varve.internal.spark.catalog.DeclaredProperties;
import dev.varve.internal.spark.catalog.PathTables;
import dev.varve.internal.spark.catalog.PathWrite;
import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** The {@code varve} format: reads and writes a table by its path, with no configuration. */
public final class VarveSource implements TableProvider, DataSourceRegister, CreatableRelationProvider {
    /** Called by Spark. */
    public VarveSource() {}

    @Override
    public String shortName() {
        return DeclaredProperties.PROVIDER;
    }

    @Override
    public boolean supportsExternalMetadata() {
        return true;
    }

    /** Spark 4 calls this. Varve checks the types itself when it converts the schema. */
    @SuppressWarnings("MissingOverride")
    public boolean supportsDataType(DataType type) {
        return true;
    }

    @Override
    public StructType inferSchema(CaseInsensitiveStringMap options) {
        return PathTables.schema(options.asCaseSensitiveMap());
    }

    @Override
    public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
        return PathTables.open(options, schema, partitioning);
    }

    @Override
    public BaseRelation createRelation(
            SQLContext context,
            SaveMode mode,
            scala.collection.immutable.Map<String, String> options,
            Dataset<Row> rows) {
        new PathWrite(ScalaCollections.map(options), rows).save(mode);
        return new BaseRelation() {
            @Override
            public SQLContext sqlContext() {
                return context;
            }

            @Override
            public StructType schema() {
                return rows.schema();
            }
        };
    }
}
