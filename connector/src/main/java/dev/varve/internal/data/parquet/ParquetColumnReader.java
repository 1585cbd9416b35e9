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
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decodes some columns of a file that Varve wrote, for the rows that the caller selects. Each column that a {@link
 * FlatColumnDecoder} can decode gets one, and the others go to Spark's decoder together.
 */
final class ParquetColumnReader implements ColumnReader {
    private final ParquetInput file;
    private final Map<ColumnDescriptor, PageFetcher> pages = new LinkedHashMap<>();
    private final List<SizedPages> sizedPages = new ArrayList<>();
    private final List<FlatColumn> flat = new ArrayList<>();
    private final SelectedRuns runs = new SelectedRuns();
    /** The indexes of the columns that are not flat. */
    private final List<Integer> others = new ArrayList<>();

    private final @Nullable PageDecoder decoderOfOthers;
    private final List<WidenedColumn> widened = new ArrayList<>();

    private record FlatColumn(int column, PageFetcher pages, FlatColumnDecoder decoder) {}

    private record WidenedColumn(int column, CellConversion conversion, WritableColumnVector vector) {}

    ParquetColumnReader(ParquetInput file, List<Field> columns, FileProjection projection, ReadBudget budget) {
        this.file = file;
        int batchRows = budget.batchRows();
        IntStream.range(0, columns.size())
                .forEach(i -> FileProjection.conversion(file.schema(), columns.get(i))
                        .ifPresent(conversion -> widened.add(new WidenedColumn(
                                i, conversion, SparkTypes.vector(columns.get(i).type(), batchRows)))));

        MessageType requested = projection.requested();
        StructField[] types = ((StructType) projection.spark()).fields();
        FlatColumnDecoder.Scratch scratch = new FlatColumnDecoder.Scratch(batchRows);
        for (int i = 0; i < types.length; i++) {
            ColumnDescriptor column = requested.getType(i).isPrimitive()
                    ? requested.getColumnDescription(new String[] {requested.getFieldName(i)})
                    : null;
            if (column != null && file.has(column) && FlatColumnDecoder.decodes(column, types[i].dataType())) {
                FlatColumnDecoder decoder = new FlatColumnDecoder(column, types[i].dataType(), file.bytes(), scratch);
                PageFetcher fetcher = new PageFetcher(file, column, 0, budget.readAheadBytes()).keepingDeltas();
                flat.add(new FlatColumn(i, fetcher, decoder));
                pages.put(column, fetcher);
                sizedPages.add(decoder.pages());
            } else {
                others.add(i);
            }
        }
        decoderOfOthers = others.isEmpty() ? null : startSparkDecoder(requested, types, budget);
    }

    private PageDecoder startSparkDecoder(MessageType requested, StructField[] types, ReadBudget budget) {
        MessageType schema = new MessageType(
                requested.getName(), others.stream().map(requested::getType).toList());
        StructType struct = new StructType(others.stream().map(i -> types[i]).toArray(StructField[]::new));
        List<ColumnDescriptor> stored =
                schema.getColumns().stream().filter(file::has).toList();
        stored.forEach(column -> pages.put(column, new PageFetcher(file, column, 0, budget.readAheadBytes())));
        PageDecoder decoder = new PageDecoder(
                new VectorizedDecoder(file.schema(), schema, struct, budget.batchRows()), stored, file.bytes());
        sizedPages.addAll(decoder.pages());
        return decoder;
    }

    @Override
    public void select(RoaringBitmap rows) {
        boolean aligned = rows.last() - rows.first() + 1 == rows.getCardinality();
        for (PageFetcher column : pages.values()) {
            aligned &= column.select(rows);
        }
        int groupStart = file.groupStart(rows.first());
        runs.select(rows);
        flat.forEach(each -> each.decoder.select(each.pages, groupStart));
        if (decoderOfOthers != null) {
            decoderOfOthers.select(rows, groupStart, pages, aligned);
        }
    }

    @Override
    public WritableColumnVector[] next(int rows) {
        WritableColumnVector[] vectors = new WritableColumnVector[flat.size() + others.size()];
        if (!flat.isEmpty()) {
            runs.advance(rows);
            flat.forEach(each -> vectors[each.column] = each.decoder.next(runs));
        }
        if (decoderOfOthers != null) {
            WritableColumnVector[] decoded = decoderOfOthers.next(rows);
            for (int i = 0; i < decoded.length; i++) {
                vectors[others.get(i)] = decoded[i];
            }
        }
        for (WidenedColumn each : widened) {
            each.vector.reset();
            each.conversion.copy(vectors[each.column], 0, each.vector, 0, rows);
            vectors[each.column] = each.vector;
        }
        return vectors;
    }

    @Override
    public Collection<SizedPages> pages() {
        return sizedPages;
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
