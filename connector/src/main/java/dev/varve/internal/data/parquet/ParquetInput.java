package dev.varve.internal.data.parquet;

import static dev.varve.internal.data.parquet.ParquetFooters.TRAILER_BYTES;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.types.Field;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** An open Parquet file that Varve wrote. One checksummed read fetches its footer, page indexes and bloom filters. */
public final class ParquetInput implements OpenDataFile {
    private interface Parser<T> {
        T parse(InputStream in) throws IOException;
    }

    private final FileBytes bytes;
    private final Configuration hadoop;
    private final long tailOffset;
    private final byte[] tail;
    private final int footerBytes;
    private final ParquetMetadata footer;
    private final int[] groupStarts;
    private final Map<ColumnDescriptor, Integer> columnNumbers = new HashMap<>();
    private final Map<Long, OffsetIndex> offsetIndexes = new HashMap<>();
    private @Nullable PageCodec codec;

    /** Opens a file that must hold {@code rows} rows. */
    public ParquetInput(FileBytes bytes, DataFile file, long rows, Configuration hadoop) {
        this.bytes = bytes;
        this.hadoop = hadoop;
        tailOffset = file.footer().offset();
        tail = bytes.read(file.footer());
        footerBytes = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt(tail.length - TRAILER_BYTES);
        footer = parse(tailOffset + tail.length - TRAILER_BYTES - footerBytes, ParquetFooters::readOwnFooter);
        groupStarts = new int[footer.getBlocks().size() + 1];
        for (int i = 1; i < groupStarts.length; i++) {
            groupStarts[i] =
                    groupStarts[i - 1] + (int) footer.getBlocks().get(i - 1).getRowCount();
        }
        if (groupStarts[groupStarts.length - 1] != rows) {
            throw bytes.corrupt("it does not hold the " + rows + " rows that the table records", null);
        }
        schema().getColumns().forEach(column -> columnNumbers.put(column, columnNumbers.size()));
    }

    @Override
    public int groupEnd(int row) {
        return groupStarts[groupOf(row) + 1];
    }

    @Override
    public int groupStart(int row) {
        return groupStarts[groupOf(row)];
    }

    @Override
    public ColumnReader read(List<Field> columns, ReadBudget budget) {
        VariantColumns plan = new VariantColumns(columns, this);
        return plan.reader(budget, share -> new ParquetColumnReader(this, plan.stored(), projection(plan), share));
    }

    @Override
    public long heldBytes() {
        return tail.length + (long) PARSED_FOOTER_FACTOR * footerBytes;
    }

    @Override
    public RoaringBitmap candidates(List<Field> path, Filter.Leaf test, boolean withoutNan, int from, int to) {
        return test instanceof Filter.OnPath onPath
                ? PathCandidates.find(this, onPath, from, to)
                : CandidateRowFinder.candidates(this, path, test, withoutNan, from, to);
    }

    @Override
    public List<Prefetcher.Range> rangesToTest(List<Field> path, Filter.Leaf test, int from, int to) {
        return test instanceof Filter.OnPath onPath
                ? PathCandidates.dictionariesToRead(this, onPath, from, to)
                : CandidateRowFinder.dictionariesToRead(this, path, test, from, to);
    }

    @Override
    public Optional<SearchIndex> searchIndex() {
        return Optional.of(new SearchIndex(bytes, footer.getFileMetaData().getKeyValueMetaData()));
    }

    @Override
    public List<List<Prefetcher.Range>> pageRanges(List<Field> columns, RoaringBitmap rows) {
        List<List<Prefetcher.Range>> byColumn = new ArrayList<>();
        for (ColumnDescriptor column :
                projection(new VariantColumns(columns, this)).requested().getColumns()) {
            List<Prefetcher.Range> ranges = new ArrayList<>();
            for (long row = rows.nextValue(0); row >= 0 && has(column); row = rows.nextValue(groupEnd((int) row))) {
                ColumnChunkMetaData chunk = chunk(column, (int) row);
                ranges.addAll(PageRanges.of(
                        bytes, chunk, offsetIndex(chunk), rows, groupStart((int) row), groupEnd((int) row)));
            }
            byColumn.add(ranges);
        }
        return byColumn;
    }

    @Override
    public void close() {
        if (codec != null) {
            codec.release();
        }
        bytes.close();
    }

    FileBytes bytes() {
        return bytes;
    }

    public MessageType schema() {
        return footer.getFileMetaData().getSchema();
    }

    boolean has(ColumnDescriptor column) {
        return columnNumbers.containsKey(column);
    }

    /** The chunk of a column in the row group that holds {@code row}. */
    ColumnChunkMetaData chunk(ColumnDescriptor column, int row) {
        return footer.getBlocks().get(groupOf(row)).getColumns().get(requireNonNull(columnNumbers.get(column)));
    }

    /** The chunks of a column in all row groups. */
    Stream<ColumnChunkMetaData> chunks(ColumnDescriptor column) {
        return Arrays.stream(groupStarts, 0, groupStarts.length - 1).mapToObj(row -> chunk(column, row));
    }

    boolean holdsMalformedVariants() {
        return footer.getFileMetaData().getKeyValueMetaData().containsKey(VariantShredder.HOLDS_MALFORMED);
    }

    PageCodec codec(ColumnChunkMetaData chunk) {
        if (codec == null || codec.getCodecName() != chunk.getCodec()) {
            close();
            codec = new PageCodec(chunk.getCodec(), hadoop);
        }
        return codec;
    }

    OffsetIndex offsetIndex(ColumnChunkMetaData chunk) {
        return offsetIndexes.computeIfAbsent(
                chunk.getOffsetIndexReference().getOffset(), offset -> parse(offset, ParquetFooters::readOffsetIndex));
    }

    Optional<ColumnIndex> columnIndex(ColumnChunkMetaData chunk) {
        return Optional.ofNullable(chunk.getColumnIndexReference())
                .map(reference -> parse(reference.getOffset(), in -> ParquetFooters.readColumnIndex(chunk, in)));
    }

    Optional<BloomFilter> bloomFilter(ColumnChunkMetaData chunk) {
        return chunk.getBloomFilterOffset() < tailOffset
                ? Optional.empty()
                : Optional.of(parse(
                        chunk.getBloomFilterOffset(),
                        in -> new BlockSplitBloomFilter(
                                in.readNBytes(Util.readBloomFilterHeader(in).getNumBytes()))));
    }

    private FileProjection projection(VariantColumns plan) {
        return FileProjection.of(schema(), plan.stored(), plan.projections());
    }

    private int groupOf(int row) {
        int found = Arrays.binarySearch(groupStarts, row);
        return found >= 0 ? found : -found - 2;
    }

    private <T> T parse(long offset, Parser<T> parser) {
        try {
            int start = Math.toIntExact(offset - tailOffset);
            return parser.parse(new ByteArrayInputStream(tail, start, tail.length - start));
        } catch (IOException | RuntimeException e) {
            throw bytes.corrupt("its footer cannot be parsed", e);
        }
    }
}
