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

/** Spark's vectorized Parquet decoder, fed with pages of our choosing. */
public final class VectorizedDecoder {
    private static final Method INITIALIZE = Arrays.stream(VectorizedParquetRecordReader.class.getMethods())
            .filter(method ->
                    method.getName().equals("initialize") && method.getParameterTypes()[0] == MessageType.class)
            .findFirst()
            .orElseThrow();

    /** The decoder reads this many rows at a time, and has no method to change the number. */
    private static final java.lang.reflect.Field BATCH_ROWS = batchRowsField();

    /** Hides Hadoop's default files, which the decoder would otherwise parse anew for every file and never use. */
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
        // The interface is package-private, and a class of ours in Spark's package would sit in another class loader.
        Class<?> rowGroups = INITIALIZE.getParameterTypes()[2];
        Object proxy = Proxy.newProxyInstance(
                rowGroups.getClassLoader(),
                new Class<?>[] {rowGroups},
                (self, method, arguments) -> method.getName().equals("readNextRowGroup") ? pending : null);
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(NO_RESOURCES);
        try {
            INITIALIZE.invoke(reader, fileSchema, new MessageType("none"), proxy, Integer.MAX_VALUE);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Spark's Parquet decoder has changed", e);
        } finally {
            thread.setContextClassLoader(usual);
        }
        ColumnarBatch batch = reader.request(requested, types);
        vectors = new WritableColumnVector[batch.numCols()];
        Arrays.setAll(vectors, i -> (WritableColumnVector) batch.column(i));
    }

    /** Supplies the next pages. All rows of the previous ones must have been decoded. */
    public void feed(PageReadStore pages) {
        pending = pages;
    }

    /** Decodes some of the rows that are left, at most a batch, into vectors that the next call overwrites. */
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

    /** Replaces the Spark types that the decoder would guess from the Parquet schema by the table's own. */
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
            parquetColumn = new ParquetToSparkSchemaConverter(new SQLConf() {
                        @Override
                        public boolean caseSensitiveAnalysis() {
                            return true;
                        }
                    })
                    .convertParquetColumn(requested, Option.apply(types));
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
