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
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Writes rows to one Parquet file. */
public final class ParquetOutput {
    private static final int MAX_BOUND_BYTES = 64;

    /** The sizes of the pages and of the row group are checked after at most this many bytes of values. */
    private static final int MAX_BYTES_BETWEEN_CHECKS = 64 << 10;

    /** With a small limit on a size, they are checked this many times before it is reached. */
    private static final int CHECKS_PER_LIMIT = 16;

    /**
     * A page of a column that compresses badly ends once its stored size is the limit on a page divided by this. A reader of one row
     * must decompress its whole page, and such a column would compress no better in a larger one.
     */
    private static final int STORED_PAGE_SHARE = 32;

    private static final int MIN_STORED_PAGE_BYTES = 32 << 10;

    private static final int MIN_CAPACITY_LIMIT = 16 << 20;

    /**
     * A finished file.
     *
     * @param coverage where the file stores the bitmap of the positions that it covers, or null if it is not an overlay
     */
    public record Written(
            DataFile file,
            Map<Integer, ColumnStats> stats,
            @Nullable ByteRange coverage) {}

    private final NewTableFile file;
    private final List<Field> fields;
    private final int[] ordinals;
    private final MessageType schema;
    private final boolean shredded;
    private final long pageBytes;
    private final long storedPageBytes;
    private final int pageRows;
    private final long bytesBetweenChecks;
    private final long rowGroupBytes;

    private final PageCodec codec;
    private final ParquetFileWriter writer;
    private final FieldWriter[] fieldWriters;
    private final List<LeafWriter> leaves;
    private final SearchIndexWriter searchIndex;
    private @Nullable ColumnChunkPageWriteStore group;
    private int rows;
    private int groupRows;
    private int rowsToPageEnd;

    /** How many rows of a batch are likely to fit between two checks. */
    private int sliceRows = 1;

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
        pageBytes = settings.pageSize();
        storedPageBytes = Math.max(MIN_STORED_PAGE_BYTES, pageBytes / STORED_PAGE_SHARE);
        pageRows = settings.pageRowLimit();
        long smallestLimit = Math.min(pageBytes, Math.min(rowGroupBytes, settings.targetFragmentSize()));
        bytesBetweenChecks = Math.min(MAX_BYTES_BETWEEN_CHECKS, smallestLimit / CHECKS_PER_LIMIT);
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
        if (group == null) {
            startRowGroup();
        }
        long bytes = 0;
        for (int i = 0; i < fieldWriters.length; i++) {
            if (row == null) {
                fieldWriters[i].writeNull(0, 0);
            } else {
                bytes += fieldWriters[i].write(row, ordinals[i], 0);
            }
        }
        searchIndex.add(row);
        count(1, bytes);
    }

    /** Writes the rows from {@code from} up to {@code to} of a batch of Varve's own readers, column by column. */
    public void write(ColumnarBatch batch, int from, int to) throws IOException {
        for (int start = from; start < to; ) {
            if (group == null) {
                startRowGroup();
            }
            int end = start + Math.min(to - start, Math.min(sliceRows, rowsToPageEnd));
            long bytes = 0;
            for (int i = 0; i < fieldWriters.length; i++) {
                bytes += fieldWriters[i].write(batch, ordinals[i], start, end);
            }
            for (int row = start; row < end; row++) {
                searchIndex.add(batch.getRow(row));
            }
            long fitting = bytesBetweenChecks * (end - start) / Math.max(1, bytes);
            sliceRows = (int) Math.max(1, Math.min(pageRows, Math.min(2L * sliceRows, fitting)));
            count(end - start, bytes);
            start = end;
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

    private void startRowGroup() {
        ColumnChunkPageWriteStore pages =
                new ColumnChunkPageWriteStore(codec, schema, new HeapByteBufferAllocator(), MAX_BOUND_BYTES, true);
        PageScratch scratch = new PageScratch();
        leaves.forEach(leaf -> leaf.startRowGroup(pages, codec, scratch));
        group = pages;
        rowsToPageEnd = pageRows;
    }

    private void count(int newRows, long bytes) throws IOException {
        rows += newRows;
        groupRows += newRows;
        rowsToPageEnd -= newRows;
        uncheckedBytes += bytes;
        if (rowsToPageEnd == 0 || uncheckedBytes >= bytesBetweenChecks) {
            endWhatIsFull();
        }
    }

    /** All columns end a page at each multiple of the row limit, so that a reader can start there without skipping rows. */
    private void endWhatIsFull() throws IOException {
        uncheckedBytes = 0;
        bufferedBytes = 0;
        long capacityBytes = 0;
        for (LeafWriter leaf : leaves) {
            if (rowsToPageEnd == 0 || leaf.pageBytes() >= pageBytes || leaf.hasBulkyPage(storedPageBytes)) {
                leaf.endPage(groupRows);
            }
            bufferedBytes += leaf.bufferedBytes();
            capacityBytes += leaf.capacityBytes();
        }
        rowsToPageEnd = rowsToPageEnd == 0 ? pageRows : rowsToPageEnd;
        long limit = rowGroupBytes / filesSharingMemory;
        // A column keeps the buffer of its largest page, so columns that are wide in turn could otherwise fill the
        // heap.
        if (bufferedBytes >= limit || capacityBytes / 2 > Math.max(limit, MIN_CAPACITY_LIMIT)) {
            flushRowGroup();
        }
    }

    private void flushRowGroup() throws IOException {
        ColumnChunkPageWriteStore pages = group;
        if (pages == null) {
            return;
        }
        for (LeafWriter leaf : leaves) {
            leaf.endRowGroup(groupRows);
        }
        writer.startBlock(groupRows);
        pages.flushToFileWriter(writer);
        writer.endBlock();
        codec.release();
        group = null;
        groupRows = 0;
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
