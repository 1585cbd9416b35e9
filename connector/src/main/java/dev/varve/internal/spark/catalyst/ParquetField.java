package dev.varve.internal.spark.catalyst;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.parquet.ParquetColumn;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A field of any Parquet file, as Spark understands it. That includes the legacy encodings of lists and maps.
 *
 * @param stored the field as the file's schema declares it
 * @param decoded the type that Spark's decoder returns, which is BIGINT for a timestamp in nanoseconds
 * @param column null unless the field is a leaf
 * @param children a struct's members, a list's element, or a map's key and value
 */
public record ParquetField(
        String name,
        org.apache.parquet.schema.Type stored,
        DataType decoded,
        @Nullable ColumnDescriptor column,
        List<ParquetField> children) {
    private static final ParquetToSparkSchemaConverter CONVERTER = converter();

    /** Returns the fields of a schema. Throws Spark's own error if Spark does not support one of the types. */
    public static List<ParquetField> of(MessageType schema) {
        return children(schema, CONVERTER.convertParquetColumn(schema, Option.empty()));
    }

    /** The field id that the file's writer gave it, if any. */
    public @Nullable Integer id() {
        return stored.getId() == null ? null : stored.getId().intValue();
    }

    public @Nullable LogicalTypeAnnotation annotation() {
        return stored.getLogicalTypeAnnotation();
    }

    public boolean required() {
        return !stored.isRepetition(org.apache.parquet.schema.Type.Repetition.OPTIONAL);
    }

    public Optional<ParquetField> child(String childName) {
        return children.stream().filter(child -> child.name.equals(childName)).findFirst();
    }

    /**
     * Whether the field has this annotation. It compares names, because some Parquet releases have no class for
     * annotations such as {@code VARIANT}.
     */
    public boolean isAnnotated(String typeName) {
        LogicalTypeAnnotation annotation = annotation();
        return annotation != null && annotation.toString().startsWith(typeName);
    }

    private static List<ParquetField> children(MessageType schema, ParquetColumn parent) {
        List<ParquetColumn> columns = ScalaCollections.list(parent.children());
        List<ParquetField> fields = new ArrayList<>();
        for (int i = 0; i < columns.size(); i++) {
            ParquetColumn column = columns.get(i);
            String name = parent.sparkType() instanceof StructType struct
                    ? struct.fields()[i].name()
                    : columns.size() == 1 ? "element" : i == 0 ? "key" : "value";
            org.apache.parquet.schema.Type stored =
                    schema.getType(ScalaCollections.list(column.path()).toArray(String[]::new));
            fields.add(new ParquetField(
                    name,
                    stored,
                    column.sparkType(),
                    column.isPrimitive() ? column.descriptor().get() : null,
                    children(schema, column)));
        }
        return fields;
    }

    /** The converter has fixed settings, so that a session's settings cannot change what a table holds. */
    private static ParquetToSparkSchemaConverter converter() {
        SQLConf conf = new SQLConf();
        conf.setConfString("spark.sql.caseSensitive", "true");
        conf.setConfString("spark.sql.legacy.parquet.nanosAsLong", "true");
        conf.setConfString("spark.sql.parquet.ignoreVariantAnnotation", "true");
        return new ParquetToSparkSchemaConverter(conf);
    }
}
