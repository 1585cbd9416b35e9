package dev.varve.internal.spark.imports;

import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.commit.schema.NewDefinition;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.imported.ImportedTypes;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.spark.catalyst.SessionInternals;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * Infers a file's columns as {@code spark.read.parquet} would with the session's settings. Every column is optional.
 */
record SchemaInference(boolean binaryAsString, boolean infersNtz, boolean nanosAsLong) implements Serializable {
    private static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

    static SchemaInference of(SparkSession spark) {
        return new SchemaInference(
                SessionInternals.readsBinaryAsString(spark),
                SessionInternals.infersTimestampNtz(spark),
                SessionInternals.readsNanosAsLong(spark));
    }

    /**
     * Merges the columns of all files, giving each column its widest type. If two types conflict, the first one is
     * kept.
     */
    static List<Field> union(List<List<Field>> schemas) {
        DefinitionEditor editor = DefinitionEditor.of(NewDefinition.create(schemas.get(0), List.of(), Map.of()));
        schemas.stream().distinct().forEach(editor::merge);
        return editor.build().structure().schema().fields();
    }

    List<Field> columns(FileMetaData file) {
        List<Field> stored =
                ParquetField.of(file.getSchema()).stream().map(this::field).toList();
        // Use Spark's recorded schema only if its names match. Other programs copy it unchanged when they rewrite a
        // file with different columns.
        return recordedSchema(file)
                .filter(recorded -> names(recorded).equals(names(stored)))
                .map(recorded -> makeOptional(recorded, false))
                .orElse(stored);
    }

    /** Returns the schema that Spark records in the files it writes. It can have types that Parquet cannot express. */
    private static Optional<List<Field>> recordedSchema(FileMetaData file) {
        try {
            return Optional.ofNullable(file.getKeyValueMetaData().get(SPARK_SCHEMA))
                    .map(json -> SparkTypes.fields((StructType) DataType.fromJson(json)));
        } catch (Exception unreadableSchema) {
            return Optional.empty();
        }
    }

    private static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::name).toList();
    }

    private static List<Field> makeOptional(List<Field> fields, boolean isMap) {
        List<Field> optional = new ArrayList<>();
        for (Field field : fields) {
            Type type = field.type();
            if (type.isNested()) {
                type = Type.nested(type.kind(), makeOptional(type.children(), type.kind() == Kind.MAP));
            } else if (type.isText()) {
                type = new Type(Kind.STRING, 0, 0, type.qualifier(), List.of());
            }
            optional.add(new Field(
                    0, field.name(), type, isMap && optional.isEmpty(), field.comment(), field.annotations()));
        }
        return optional;
    }

    private Field field(ParquetField stored) {
        Type type = ImportedTypes.of(stored);
        if (type.isNested()) {
            type = Type.nested(
                    type.kind(),
                    makeOptional(stored.children().stream().map(this::field).toList(), type.kind() == Kind.MAP));
        } else if (nanosAsLong && ImportedTypes.isInNanos(stored)) {
            type = Type.of(Kind.LONG);
        } else if (!infersNtz && type.kind() == Kind.TIMESTAMP_NTZ) {
            type = Type.of(Kind.TIMESTAMP);
        } else if (binaryAsString
                && stored.annotation() == null
                && ImportedTypes.isStoredAs(stored, PrimitiveType.PrimitiveTypeName.BINARY)) {
            type = Type.of(Kind.STRING);
        }
        return Field.optional(0, stored.name(), type);
    }
}
