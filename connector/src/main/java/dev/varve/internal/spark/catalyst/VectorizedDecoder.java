package dev.varve.internal.spark.catalyst;

import dev.varve.internal.metadata.ImportMapping;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Objects;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Runs Spark's vectorized Parquet decoder on pages that the caller has chosen and read. */
public final class VectorizedDecoder {
    private static final Method INITIALIZE = Arrays.stream(VectorizedParquetRecordReader.class.getMethods())
            .filter(method ->
                    method.getName().equals("initialize") && method.getParameterTypes()[0] == MessageType.class)
            .findFirst()
            .orElseThrow();

    /** The decoder's private field for the number of rows that it reads at a time. It has no setter. */
    private static final java.lang.reflect.Field BATCH_ROWS = batchRowsField();

    /**
     * Hides Hadoop's default configuration files. The decoder would parse them again for every file, and never use
     * them.
     */
    private static final ClassLoader NO_RESOURCES = new ClassLoader(VectorizedDecoder.class.getClassLoader()) {
        @Override
        public java.net.@Nullable URL getResource(String name) {
            return null;
        }
    };

    private final Reader reader;
    private final WritableColumnVector[] vectors;
    private @Nullable PageReadStore pending;

    /**
     * Prepares to decode the columns {@code requested} of a file.
     *
     * @param types the Spark types to decode them as, under the names that {@code requested} uses
     */
    public VectorizedDecoder(MessageType fileSchema, MessageType requested, StructType types, int batchRows) {
        this(fileSchema, requested, types, batchRows, ImportMapping.Rebase.NONE);
    }

    /** The same, for a file whose dates and timestamps need rebasing. */
    public VectorizedDecoder(
            MessageType fileSchema,
            MessageType requested,
            StructType types,
            int batchRows,
            ImportMapping.Rebase rebase) {
        reader = new Reader(batchRows, rebase);
        // The interface is package-private, so it takes a proxy to implement it. Putting a class in Spark's package
        // would not work, because that class may have a different class loader.
        Class<?> rowGroups = INITIALIZE.getParameterTypes()[2];
        Object proxy = Proxy.newProxyInstance(
                rowGroups.getClassLoader(),
                new Class<?>[] {rowGroups},
                (self, method, arguments) -> method.getName().equals("readNextRowGroup") ? pending : null);
        Thread thread = Thread.currentThread();
        ClassLoader previousLoader = thread.getContextClassLoader();
        thread.setContextClassLoader(NO_RESOURCES);
        try {
            INITIALIZE.invoke(reader, fileSchema, new MessageType("none"), proxy, Integer.MAX_VALUE);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Spark's Parquet decoder has changed", e);
        } finally {
            thread.setContextClassLoader(previousLoader);
        }
        ColumnarBatch batch = reader.request(requested, types);
        vectors = new WritableColumnVector[batch.numCols()];
        Arrays.setAll(vectors, i -> (WritableColumnVector) batch.column(i));
    }

    /** Supplies the next pages. All rows of the previous ones must have been decoded. */
    public void feed(PageReadStore pages) {
        pending = pages;
    }

    /** Decodes the next rows, at most one batch of them. The next call overwrites the returned vectors. */
    public WritableColumnVector[] next(int rows) throws IOException {
        try {
            BATCH_ROWS.setInt(reader, rows);
        } catch (IllegalAccessException e) {
            throw new LinkageError("Spark's Parquet decoder has changed", e);
        }
        reader.nextBatch();
        return vectors;
    }

    private static java.lang.reflect.Field batchRowsField() {
        try {
            java.lang.reflect.Field field = VectorizedParquetRecordReader.class.getDeclaredField("capacity");
            field.setAccessible(true);
            return field;
        } catch (NoSuchFieldException e) {
            throw new LinkageError("Spark's Parquet decoder has changed", e);
        }
    }

    /** Decodes to the table's own types, in place of those that Spark would infer from the Parquet schema. */
    private static final class Reader extends VectorizedParquetRecordReader {
        private static final Method FIND_MISSING_COLUMNS = findMissingColumns();

        Reader(int batchRows, ImportMapping.Rebase rebase) {
            super(
                    rebase.int96Shift() == null ? null : ZoneId.of(rebase.int96Shift()),
                    CalendarSettings.mode(rebase.datetimes()),
                    Objects.requireNonNullElse(rebase.datetimes(), "UTC"),
                    CalendarSettings.mode(rebase.int96()),
                    Objects.requireNonNullElse(rebase.int96(), "UTC"),
                    false,
                    batchRows);
        }

        ColumnarBatch request(MessageType requested, StructType types) {
            requestedSchema = requested;
            SQLConf conf = new SQLConf() {
                @Override
                public boolean caseSensitiveAnalysis() {
                    return true;
                }
            };
            // Spark 4.0 refuses a shredded variant without this setting. With it, every variant is decoded more slowly.
            boolean shredded = requested.getPaths().stream()
                    .anyMatch(path -> Arrays.asList(path).contains("typed_value"));
            conf.setConfString("spark.sql.variant.allowReadingShredded", String.valueOf(shredded));
            parquetColumn = SQLConf.withExistingConf(
                    conf,
                    () -> new ParquetToSparkSchemaConverter(conf).convertParquetColumn(requested, Option.apply(types)));
            sparkSchema = types;
            sparkRequestedSchema = types;
            try {
                FIND_MISSING_COLUMNS.invoke(this);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("Spark's Parquet decoder has changed", e);
            }
            return resultBatch();
        }

        private static Method findMissingColumns() {
            try {
                Method method = VectorizedParquetRecordReader.class.getDeclaredMethod("initializeInternal");
                method.setAccessible(true);
                return method;
            } catch (NoSuchMethodException e) {
                throw new LinkageError("Spark's Parquet decoder has changed", e);
            }
        }
    }
}
