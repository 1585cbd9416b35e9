package dev.varve.internal.data.parquet;

import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.codec.Bitmaps;
import dev.varve.internal.types.Field;
import dev.varve.internal.variants.Shredding;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnWriteStore;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes rows to one Parquet file. */
public final class ParquetOutput {
    private static final int MAX_BOUND_BYTES = 64;
    private static final int MAX_ROWS_BETWEEN_CHECKS = 4096;
    /**
     * The buffered size is also checked after this many bytes of values, because the next rows may be far larger than
     * the earlier ones.
     */
    private static final int MAX_BYTES_BETWEEN_CHECKS = 1 << 20;
    /**
     * Parquet ends a page only when it checks the page's size. The interval between its checks can only be set in rows,
     * so it is kept short.
     */
    private static final int MAX_ROWS_BETWEEN_PAGE_CHECKS = 64;

    /**
     * A finished file.
     *
     * @param coverage where the file stores the bitmap of the positions that it covers, or null if it is not an overlay
     */
    public record Written(
            DataFile file,
            Map<Integer, ColumnStats> stats,
            @Nullable ByteRange coverage) {}

    private record RowGroup(ColumnChunkPageWriteStore pages, ColumnWriteStore columns) {}

    private final NewTableFile file;
    private final List<Field> fields;
    private final int[] ordinals;
    private final MessageType schema;
    private final boolean shredded;
    private final ParquetProperties properties;
    private final long rowGroupBytes;
    private final EncodingChooser encodings;
    private final PageCodec codec;
    private final ParquetFileWriter writer;
    private final FieldWriter[] fieldWriters;
    private final List<LeafWriter> leaves;
    private final SearchIndexWriter searchIndex;
    private @Nullable RowGroup group;
    private int rows;
    private int groupRows;
    private int nextCheck;
    private long bufferedBytes;
    private long uncheckedBytes;
    private int filesSharingMemory = 1;

    /**
     * Starts a file whose column {@code i} is {@code fields[i]}, taken from {@code ordinals[i]} of each row.
     *
     * @param shreddings the {@code VARIANT} columns to shred, by id
     */
    public ParquetOutput(
            NewTableFile file,
            List<Field> fields,
            int[] ordinals,
            Map<Integer, Shredding> shreddings,
            TableSettings settings,
            Configuration hadoop)
            throws IOException {
        this.file = file;
        this.fields = fields;
        this.ordinals = ordinals;
        shredded = !shreddings.isEmpty();
        schema = ShreddedSchemas.message(fields, shreddings);
        rowGroupBytes = settings.rowGroupSize();
        int pageBytes = (int) settings.pageSize();
        encodings = new EncodingChooser(pageBytes, schema.getColumns().size());
        properties = ParquetProperties.builder()
                .withPageSize(pageBytes)
                .withPageRowCountLimit(settings.pageRowLimit())
                .withMinRowCountForPageSizeCheck(1)
                .withMaxRowCountForPageSizeCheck(MAX_ROWS_BETWEEN_PAGE_CHECKS)
                .withValuesWriterFactory(encodings)
                .build();
        codec = new PageCodec(CompressionCodecName.fromConf(settings.compression()), hadoop);
        file.whenEnded(codec::release);
        Iterator<ColumnDescriptor> columns = schema.getColumns().iterator();
        fieldWriters = new FieldWriter[fields.size()];
        for (int i = 0; i < fieldWriters.length; i++) {
            Shredding shredding = shreddings.get(fields.get(i).id());
            fieldWriters[i] = shredding == null
                    ? new FieldWriter(fields.get(i), 1, 0, columns, settings.bloomFilterFields())
                    : new FieldWriter(new VariantShredder(fields.get(i), shredding, columns));
        }
        leaves = Arrays.stream(fieldWriters)
                .flatMap(fieldWriter -> fieldWriter.leaves().stream())
                .toList();
        searchIndex = new SearchIndexWriter(file, fields, ordinals, settings);
        writer = new ParquetFileWriter(
                file.asOutputFile(),
                schema,
                ParquetFileWriter.Mode.CREATE,
                rowGroupBytes,
                0,
                MAX_BOUND_BYTES,
                MAX_BOUND_BYTES,
                true);
        writer.start();
    }

    /** Writes a row. If {@code row} is null, writes NULLs that keep the position of a deleted row. */
    public void write(@Nullable InternalRow row) throws IOException {
        RowGroup current = group == null ? startRowGroup() : group;
        for (int i = 0; i < fieldWriters.length; i++) {
            if (row == null) {
                fieldWriters[i].writeNull(0, 0);
            } else {
                uncheckedBytes += fieldWriters[i].write(row, ordinals[i], 0);
            }
        }
        current.columns().endRecord();
        searchIndex.add(row);
        rows++;
        if (++groupRows >= nextCheck || uncheckedBytes >= MAX_BYTES_BETWEEN_CHECKS) {
            uncheckedBytes = 0;

            bufferedBytes = current.columns().getBufferedSize();
            long rowsLeft = (rowGroupBytes / filesSharingMemory - bufferedBytes) / (bufferedBytes / groupRows + 1);
            nextCheck = groupRows + (int) Math.min(Math.min(rowsLeft / 2, groupRows), MAX_ROWS_BETWEEN_CHECKS);
            if (rowsLeft <= 0) {
                flushRowGroup();
            }
        }
    }

    /**
     * Makes the row groups smaller, so that this many files that are written at the same time buffer no more than one
     * file would.
     */
    public void shareMemoryAmong(int files) {
        filesSharingMemory = files;
    }

    /** Stops building search indexes, for a file that no query looks them up in: an overlay, or a copy for an export. */
    public ParquetOutput withoutSearchIndex() {
        searchIndex.stop();
        return this;
    }

    public int rows() {
        return rows;
    }

    /** About how large the file would be if it ended here. */
    public long bytes() {
        return file.getPos() + bufferedBytes;
    }

    /**
     * Writes the footer and closes the file.
     *
     * @param statement the value of {@link DataFile#statement} for the file
     * @param coverage for an overlay, the positions that it covers, which are stored in the file; otherwise null
     */
    public Written finish(boolean statement, @Nullable RoaringBitmap coverage) throws IOException {
        flushRowGroup();
        Map<String, String> footerEntries = new HashMap<>(searchIndex.finish());
        if (Arrays.stream(fieldWriters).anyMatch(FieldWriter::shreddedMalformedVariant)) {
            footerEntries.put(VariantShredder.HOLDS_MALFORMED, "true");
        }
        ByteRange bitmap = coverage == null ? null : file.writeChecksummed(Bitmaps.encode(coverage));
        file.startChecksum();
        writer.end(footerEntries);
        List<Integer> ids = fields.stream().map(Field::id).toList();
        DataFile written = new DataFile(
                file.path(),
                file.getPos(),
                file.checksummedRange(),
                ids,
                DataFile.INHERITED,
                statement,
                null,
                searchIndex.fieldIds(),
                shredded);
        return new Written(written, stats(), bitmap);
    }

    private RowGroup startRowGroup() {
        ColumnChunkPageWriteStore pages =
                new ColumnChunkPageWriteStore(codec, schema, properties.getAllocator(), MAX_BOUND_BYTES, true);
        ColumnWriteStore columns = properties.newColumnWriteStore(schema, pages);
        leaves.forEach(leaf -> leaf.startRowGroup(columns));
        group = new RowGroup(pages, columns);
        return group;
    }

    private void flushRowGroup() throws IOException {
        if (group == null) {
            return;
        }
        ColumnChunkPageWriteStore pages = group.pages();
        group.columns().flush();
        leaves.forEach(
                leaf -> leaf.takeBloomFilter().ifPresent(pages.getBloomFilterWriter(leaf.column())::writeBloomFilter));
        writer.startBlock(groupRows);
        pages.flushToFileWriter(writer);
        writer.endBlock();
        group.columns().close();
        encodings.resetEntryCount();
        codec.release();
        group = null;
        groupRows = 0;
        nextCheck = 0;
        bufferedBytes = 0;
    }

    private Map<Integer, ColumnStats> stats() {
        Map<Integer, ColumnStats> stats = new HashMap<>();
        for (int i = 0; i < leaves.size(); i++) {
            LeafWriter leaf = leaves.get(i);
            if (leaf.field().type().isOrdered() && leaf.column().getMaxRepetitionLevel() == 0) {
                Statistics<?> all = Statistics.createStats(leaf.column().getPrimitiveType());
                for (BlockMetaData block : writer.getFooter().getBlocks()) {
                    all.mergeStatistics(block.getColumns().get(i).getStatistics());
                }
                stats.put(leaf.field().id(), leaf.stats(all, rows));
            }
        }
        return stats;
    }
}
