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

/** Gives a file the columns that {@code spark.read.parquet} would under a session's settings, all of them optional. */
record SchemaInference(boolean binaryAsString, boolean infersNtz, boolean nanosAsLong) implements Serializable {
    private static final String SPARK_SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

    static SchemaInference of(SparkSession spark) {
        return new SchemaInference(
                SessionInternals.readsBinaryAsString(spark),
                SessionInternals.infersTimestampNtz(spark),
                SessionInternals.readsNanosAsLong(spark));
    }

    /** The columns of all the files, each as wide as any file has it. Types that cannot be reconciled stay as the first has them. */
    static List<Field> union(List<List<Field>> schemas) {
        DefinitionEditor editor = DefinitionEditor.of(NewDefinition.create(schemas.get(0), List.of(), Map.of()));
        schemas.stream().distinct().forEach(editor::merge);
        return editor.build().layout().schema().fields();
    }

    List<Field> columns(FileMetaData file) {
        List<Field> stored =
                ParquetField.of(file.getSchema()).stream().map(this::field).toList();
        // Other programs carry Spark's note along when they rewrite a file, whatever they change.
        return noted(file)
                .filter(noted -> names(noted).equals(names(stored)))
                .map(noted -> relaxed(noted, false))
                .orElse(stored);
    }

    /** Spark notes its own schema in the files that it writes, with types that Parquet has no name for. */
    private static Optional<List<Field>> noted(FileMetaData file) {
        try {
            return Optional.ofNullable(file.getKeyValueMetaData().get(SPARK_SCHEMA))
                    .map(json -> SparkTypes.fields((StructType) DataType.fromJson(json)));
        } catch (Exception ofAnotherRelease) {
            return Optional.empty();
        }
    }

    private static List<String> names(List<Field> fields) {
        return fields.stream().map(Field::name).toList();
    }

    private static List<Field> relaxed(List<Field> fields, boolean ofMap) {
        List<Field> relaxed = new ArrayList<>();
        for (Field field : fields) {
            Type type = field.type();
            if (type.isNested()) {
                type = Type.nested(type.kind(), relaxed(type.children(), type.kind() == Kind.MAP));
            } else if (type.isText()) {
                type = new Type(Kind.STRING, 0, 0, type.qualifier(), List.of());
            }
            relaxed.add(
                    new Field(0, field.name(), type, ofMap && relaxed.isEmpty(), field.comment(), field.annotations()));
        }
        return relaxed;
    }

    private Field field(ParquetField stored) {
        Type type = ImportedTypes.of(stored);
        if (type.isNested()) {
            type = Type.nested(
                    type.kind(),
                    relaxed(stored.children().stream().map(this::field).toList(), type.kind() == Kind.MAP));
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
