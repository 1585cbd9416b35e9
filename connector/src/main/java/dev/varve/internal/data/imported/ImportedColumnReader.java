package dev.varve.internal.data.imported;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.parquet.CellConversion;
import dev.varve.internal.data.parquet.ColumnReader;
import dev.varve.internal.data.parquet.FileProjection;
import dev.varve.internal.data.parquet.PageDecoder;
import dev.varve.internal.data.parquet.ReadBuffer;
import dev.varve.internal.data.parquet.SizedPages;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.spark.catalyst.RowAppender;
import dev.varve.internal.spark.catalyst.VectorizedDecoder;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Decodes some columns of an imported file, for the rows that the caller selects. */
final class ImportedColumnReader implements ColumnReader {
    /** An output column that comes from the decoder's column {@code source}. */
    private record DecodedColumn(
            int output, int source, @Nullable CellConversion conversion) {}

    private final ImportedFile file;
    private final ImportedFooter footer;

    private final int readAheadBytes;
    private final WritableColumnVector[] vectors;
    private final List<DecodedColumn> decoded = new ArrayList<>();
    private final Map<ColumnDescriptor, ReadAheadStream> streams = new HashMap<>();
    private final Map<ColumnDescriptor, ImportedPages> chunks = new HashMap<>();

    /** Null if the file stores none of the columns. */
    private final @Nullable PageDecoder decoder;

    private int groupStart = -1;
    private long pagesOfEarlierGroups;

    ImportedColumnReader(ImportedFile file, List<Field> columns, ReadBudget budget) {
        this.file = file;
        int batchRows = budget.batchRows();
        readAheadBytes = budget.readAheadBytes();
        footer = file.footer();
        vectors = new WritableColumnVector[columns.size()];
        List<StructField> types = new ArrayList<>();
        for (int i = 0; i < vectors.length; i++) {
            Field column = columns.get(i);
            Optional<ImportMapping.Name> name =
                    ImportedProjection.named(file.mapping().names(), column.id());
            if (name.isEmpty()) {
                vectors[i] = constantValue(column, file.constantValue(column.id()), batchRows);
                continue;
            }
            ImportedProjection projection = ImportedProjection.of(file.column(name.get()), name.get(), column.type());
            decoded.add(new DecodedColumn(i, types.size(), projection.conversion()));
            types.add(FileProjection.nullableField(name.get().name(), projection.decoded()));
            if (projection.conversion() != null) {
                vectors[i] = SparkTypes.vector(column.type(), batchRows);
            }
        }
        MessageType schema = footer.metadata().getSchema();
        MessageType requested = new MessageType(
                "requested",
                types.stream()
                        .map(type -> ImportedProjection.prune(schema.getType(type.name()), type.dataType()))
                        .toList());
        for (ColumnDescriptor column : requested.getColumns()) {
            ReadBuffer buffer = new ReadBuffer(footer.bytes(), readAheadBytes);
            streams.put(column, new ReadAheadStream(buffer, footer.extent().offset()));
        }
        StructType rowType = new StructType(types.toArray(StructField[]::new));
        decoder = types.isEmpty()
                ? null
                : new PageDecoder(
                        new VectorizedDecoder(schema, requested, rowType, batchRows, file.rebase()),
                        streams.keySet(),
                        footer.bytes());
    }

    @Override
    public void select(RoaringBitmap rows) {
        ImportedFooter.Group group = footer.groupOf(rows.first());
        if (group.start() != groupStart) {
            groupStart = group.start();
            pagesOfEarlierGroups = pagesRead();
            streams.forEach((column, stream) -> chunks.put(
                    column,
                    new ImportedPages(footer, group, column, file.codec(group.chunk(column)), stream, readAheadBytes)));
        }
        chunks.values().forEach(chunk -> chunk.select(rows));
        if (decoder != null) {
            // Page boundaries may not be known yet, so only a run from the row group's first row counts as aligned.
            decoder.select(rows, groupStart, chunks, rows.last() - groupStart + 1 == rows.getCardinality());
        }
    }

    @Override
    public WritableColumnVector[] next(int rows) {
        if (decoder == null) {
            return vectors;
        }
        WritableColumnVector[] stored = decoder.next(rows);
        for (DecodedColumn column : decoded) {
            if (column.conversion() == null) {
                vectors[column.output()] = stored[column.source()];
            } else {
                vectors[column.output()].reset();
                column.conversion().copy(stored[column.source()], 0, vectors[column.output()], 0, rows);
            }
        }
        return vectors;
    }

    @Override
    public Collection<SizedPages> pages() {
        return decoder == null ? List.of() : decoder.pages();
    }

    @Override
    public long pagesRead() {
        return pagesOfEarlierGroups
                + chunks.values().stream().mapToLong(ImportedPages::pagesRead).sum();
    }

    /**
     * Estimates the count from the footer, so that no page index is read. It assumes that all pages of a chunk have the
     * same number of rows.
     */
    @Override
    public long pagesWithin(int from, int to) {
        double pages = 0;
        for (ImportedFooter.Group group : footer.groups(from, to)) {
            double share = (double) (Math.min(to, group.end()) - Math.max(from, group.start()))
                    / (group.end() - group.start());
            for (ColumnDescriptor column : streams.keySet()) {
                EncodingStats stats = group.chunk(column).getEncodingStats();
                pages += share
                        * (stats == null
                                ? 1
                                : stats.getDataEncodings().stream()
                                        .mapToInt(stats::getNumDataPagesEncodedAs)
                                        .sum());
            }
        }
        return Math.round(pages);
    }

    private static WritableColumnVector constantValue(Field column, Value value, int rows) {

        WritableColumnVector[] vector = {SparkTypes.vector(column.type(), rows)};
        if (value.isNull()) {
            vector[0].putNulls(0, rows);
            return vector[0];
        }
        RowAppender appender = new RowAppender(SparkTypes.stored(List.of(column)));
        InternalRow row = SparkValues.row(List.of(value), List.of(column.type()));
        for (int i = 0; i < rows; i++) {
            appender.append(row, vector);
        }
        return vector[0];
    }
}
