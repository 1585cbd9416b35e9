package dev.varve.internal.data;

import dev.varve.internal.commit.schema.NewDefinition;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.parquet.DataFileWriter;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.roaringbitmap.RoaringBitmap;

/** Writes the files of a table in a temporary folder, without a Spark session. A row is a list of plain Java values. */
public final class TestFiles implements AutoCloseable {
    private static final Configuration HADOOP = new Configuration();

    private final Path folder;
    private final WriteContext context;

    public TestFiles(Map<String, String> properties, Kind... kinds) throws IOException {
        folder = Files.createTempDirectory("varve-data");
        List<Field> columns = IntStream.range(0, kinds.length)
                .mapToObj(i -> Field.optional(0, "c" + i, Type.of(kinds[i])))
                .toList();
        TableDefinition definition = NewDefinition.create(columns, List.of(), properties);
        TableAccess access = new TableAccess(new TablePaths("file:" + folder), () -> HADOOP);
        context =
                new WriteContext("test", access, definition.structure(), TableSettings.of(definition), Map.of(), null);
    }

    public WriteContext context() {
        return context;
    }

    public Path localPath(DataFile file) {
        return folder.resolve(file.path());
    }

    /** Writes the columns at {@code ordinals} of whole rows: as an overlay if {@code coverage} is not null. */
    public ParquetOutput.Written write(List<List<Object>> rows, int[] ordinals, RoaringBitmap coverage)
            throws IOException {
        List<Field> fields =
                Arrays.stream(ordinals).mapToObj(context.columns()::get).toList();
        DataFileWriter output = new StartedFiles(context).parquet(fields, ordinals);
        for (List<Object> row : rows) {
            output.write(new GenericInternalRow(row.stream()
                    .map(cell -> cell instanceof String text ? UTF8String.fromString(text) : cell)
                    .toArray()));
        }
        return output.finish(coverage != null, coverage);
    }

    /** Writes a data file of all columns. */
    public DataFile write(List<List<Object>> rows) throws IOException {
        return write(rows, IntStream.range(0, context.columns().size()).toArray(), null)
                .file();
    }

    public static List<List<Object>> rowsOf(ColumnarBatch batch) {
        return IntStream.range(0, batch.numRows())
                .mapToObj(row -> IntStream.range(0, batch.numCols())
                        .mapToObj(column -> cell(batch.column(column), row))
                        .toList())
                .toList();
    }

    private static Object cell(ColumnVector vector, int row) {
        if (vector.isNullAt(row)) {
            return null;
        }
        return switch (vector.dataType().typeName()) {
            case "boolean" -> vector.getBoolean(row);
            case "integer" -> vector.getInt(row);
            case "long" -> vector.getLong(row);
            case "float" -> vector.getFloat(row);
            case "double" -> vector.getDouble(row);
            default -> vector.getUTF8String(row).toString();
        };
    }

    @Override
    public void close() {
        FileUtil.fullyDelete(folder.toFile());
    }
}
