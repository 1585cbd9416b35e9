package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.catalyst.VectorizedDecoder;
import dev.varve.internal.types.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructType;
import org.roaringbitmap.RoaringBitmap;

/** Decodes some columns of a file that Varve wrote, for the rows that the caller selects. */
final class ParquetColumnReader implements ColumnReader {
    private final ParquetInput file;
    private final PageDecoder decoder;
    private final Map<ColumnDescriptor, PageFetcher> pages = new LinkedHashMap<>();
    private final List<WidenedColumn> widened = new ArrayList<>();

    private record WidenedColumn(int column, CellConversion conversion, WritableColumnVector vector) {}

    ParquetColumnReader(ParquetInput file, List<Field> columns, FileProjection projection, ReadBudget budget) {
        this.file = file;
        int batchRows = budget.batchRows();
        IntStream.range(0, columns.size())
                .forEach(i -> FileProjection.conversion(file.schema(), columns.get(i))
                        .ifPresent(conversion -> widened.add(new WidenedColumn(
                                i, conversion, SparkTypes.vector(columns.get(i).type(), batchRows)))));

        MessageType requested = projection.requested();
        requested.getColumns().stream()
                .filter(file::has)
                .forEach(column -> pages.put(column, new PageFetcher(file, column, 0, budget.readAheadBytes())));
        decoder = new PageDecoder(
                new VectorizedDecoder(file.schema(), requested, (StructType) projection.spark(), batchRows),
                pages.keySet(),
                file.bytes());
    }

    @Override
    public void select(RoaringBitmap rows) {
        boolean aligned = rows.last() - rows.first() + 1 == rows.getCardinality();
        for (PageFetcher column : pages.values()) {
            aligned &= column.select(rows);
        }
        decoder.select(rows, file.groupStart(rows.first()), pages, aligned);
    }

    @Override
    public WritableColumnVector[] next(int rows) {
        WritableColumnVector[] vectors = decoder.next(rows).clone();
        for (WidenedColumn each : widened) {
            each.vector.reset();
            each.conversion.copy(vectors[each.column], 0, each.vector, 0, rows);
            vectors[each.column] = each.vector;
        }
        return vectors;
    }

    @Override
    public Collection<SizedPages> pages() {
        return decoder.pages();
    }

    @Override
    public long pagesRead() {
        return pages.values().stream().mapToLong(PageFetcher::pagesRead).sum();
    }

    @Override
    public long pagesWithin(int from, int to) {
        long count = 0;
        for (int row = from; row < to; row = file.groupEnd(row)) {
            for (ColumnDescriptor column : pages.keySet()) {
                OffsetIndex index = file.offsetIndex(file.chunk(column, row));
                for (int page = 0; page < index.getPageCount(); page++) {
                    long first = file.groupStart(row) + index.getFirstRowIndex(page);
                    count += first >= from && first < to ? 1 : 0;
                }
            }
        }
        return count;
    }
}
