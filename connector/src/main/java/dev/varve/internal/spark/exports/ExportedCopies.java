package dev.varve.internal.spark.exports;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.parquet.NewTableFile;
import dev.varve.internal.data.parquet.ParquetOutput;
import dev.varve.internal.data.parquet.ParquetValues;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes and reads copies. A copy is a data file of the export with some rows of one fragment, in the order of their
 * positions. Two hidden columns, which are not in Iceberg's schema, give each row's position and {@link RowVersions
 * version}. From them a later refresh can tell which of the rows are still right.
 */
record ExportedCopies(Schema schema, TableAccess destination, TableSettings settings) implements Serializable {
    private static final List<Field> HIDDEN =
            List.of(MetadataField.POSITION.field(), MetadataField.UPDATED_AT_VERSION.field());

    /** A written file. Its statistics are by field id. */
    record Copy(String path, long size, long rows, Map<Integer, ColumnStats> stats) implements Serializable {}

    interface RowVisitor {
        /** {@code row} is the row's number in the copy, and {@code position} is its position in the fragment. */
        void visit(int row, int position, long version);
    }

    Copy write(OpenFragment fragment, RoaringBitmap positions) throws IOException {
        List<Field> columns =
                Stream.concat(schema.fields().stream(), HIDDEN.stream()).toList();
        List<Field> written = inMicroseconds(columns);
        FragmentRows rows = new FragmentRows(fragment, columns);
        rows.select(positions.clone());

        NewTableFile file = new NewTableFile(
                destination, WrittenFileName.copySuffix(fragment.fragment().id()));
        try (Closeable unfinished = file::abandon) {
            ParquetOutput output = new ParquetOutput(
                            file,
                            written,
                            IntStream.range(0, written.size()).toArray(),
                            Map.of(),
                            settings,
                            destination.configuration())
                    .withoutSearchIndex();
            while (rows.next()) {
                Jobs.stopIfKilled();
                ColumnarBatch batch = rows.batch();
                for (int row = 0; row < batch.numRows(); row++) {
                    output.write(batch.getRow(row));
                }
            }
            ParquetOutput.Written finished = output.finish(false, null);
            return new Copy(
                    destination.paths().resolve(file.path()).toString(),
                    finished.file().size(),
                    output.rows(),
                    finished.stats());
        }
    }

    /** Reads the hidden columns of a copy. */
    void visit(String path, RowVisitor visitor) throws IOException {
        try (CloseableIterable<org.apache.iceberg.data.Record> rows = FormatModelRegistry.readBuilder(
                        FileFormat.PARQUET,
                        org.apache.iceberg.data.Record.class,
                        HadoopInputFile.fromLocation(path, destination.configuration()))
                .project(ExportedSchema.of(HIDDEN))
                .reuseContainers()
                .build()) {
            int number = 0;
            for (org.apache.iceberg.data.Record row : rows) {
                visitor.visit(number++, Math.toIntExact(row.get(0, Long.class)), row.get(1, Long.class));
            }
        }
    }

    static boolean hasNanoseconds(Type type) {
        return type.kind() == Type.Kind.TIME && type.precision() > ParquetValues.MICROS_DIGITS;
    }

    /** Reduces each {@code TIME} to microseconds, which is the only precision that Iceberg has for it. */
    private static List<Field> inMicroseconds(List<Field> fields) {
        return fields.stream()
                .map(field -> field.type().isNested()
                        ? field.withType(Type.nested(
                                field.type().kind(), inMicroseconds(field.type().children())))
                        : hasNanoseconds(field.type())
                                ? field.withType(
                                        new Type(Type.Kind.TIME, ParquetValues.MICROS_DIGITS, 0, null, List.of()))
                                : field)
                .toList();
    }
}
