package dev.varve.internal.data.parquet;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.data.search.IndexedField;
import dev.varve.internal.data.search.SegmentBuilder;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Writes the search indexes of one file. Each segment is written as soon as it is full. That is always between two row groups,
 * because a row group is buffered until it is complete.
 */
final class SearchIndexWriter {
    private static final int MAX_BLOCK_ROWS = 1024;
    private static final long HEAP_FOR_ALL_FIELDS = 16 << 20;
    private static final long HEAP_FOR_ONE_FIELD = 6 << 20;

    private final NewTableFile file;
    private final int blockRows;
    private final List<IndexedField> fields = new ArrayList<>();
    private final List<SegmentBuilder> segments = new ArrayList<>();
    private final List<SearchIndex.Segment> written = new ArrayList<>();
    private final long heapPerField;
    private int rows;

    /** Indexes the table's search columns that lie within {@code columns}, which rows have at {@code ordinals}. */
    SearchIndexWriter(NewTableFile file, List<Field> columns, int[] ordinals, TableSettings settings) {
        this.file = file;
        blockRows = Math.min(MAX_BLOCK_ROWS, settings.pageRowLimit());
        Schema schema = new Schema(0, columns);
        for (int id : settings.searchFields()) {
            List<Field> path = schema.path(id);
            if (!path.isEmpty()) {
                fields.add(new IndexedField(path, ordinals[columns.indexOf(path.get(0))]));
                segments.add(new SegmentBuilder(blockRows));
            }
        }
        heapPerField = Math.min(HEAP_FOR_ONE_FIELD, HEAP_FOR_ALL_FIELDS / Math.max(1, fields.size()));
    }

    void add(@Nullable InternalRow row) throws IOException {
        rows++;
        for (int i = 0; i < fields.size(); i++) {
            SegmentBuilder segment = segments.get(i);
            if (row != null) {
                fields.get(i).addTo(segment, row);
            }
            segment.endRow();
            if (segment.isFull(heapPerField)) {
                writeSegment(i);
            }
        }
    }

    /** Indexes no more rows. */
    void stop() {
        fields.clear();
        segments.clear();
    }

    /** Writes the last segments, and returns what the footer must say of all of them. */
    Map<String, String> finish() throws IOException {
        for (int i = 0; i < fields.size(); i++) {
            if (segments.get(i).rows() > 0) {
                writeSegment(i);
            }
        }
        return SearchIndex.footerEntries(written);
    }

    /** The fields that are indexed in every row. */
    List<Integer> fieldIds() {
        return fields.stream().map(indexed -> indexed.field().id()).sorted().toList();
    }

    private void writeSegment(int field) throws IOException {
        SegmentBuilder segment = segments.set(field, new SegmentBuilder(blockRows));
        written.add(new SearchIndex.Segment(
                fields.get(field).field().id(), rows - segment.rows(), rows, file.writeChecksummed(segment.encode())));
    }
}
