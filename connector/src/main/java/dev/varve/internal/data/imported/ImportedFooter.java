package dev.varve.internal.data.imported;

import static dev.varve.internal.data.parquet.ParquetFooters.TRAILER_BYTES;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.parquet.ParquetFooters;
import dev.varve.internal.metadata.ByteRange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.parquet.CorruptDeltaByteArrays;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.hadoop.metadata.IndexReference;

/** The footer of a Parquet file that another program wrote, and the page indexes that it may point to. */
public final class ImportedFooter {
    private static final int MAGIC_BYTES = 4;

    /** A row group that is not empty. It holds the rows {@code [start, end)} of the file. */
    record Group(int start, int end, Map<ColumnPath, ColumnChunkMetaData> chunks) {
        ColumnChunkMetaData chunk(ColumnDescriptor column) {
            return requireNonNull(chunks.get(ColumnPath.get(column.getPath())));
        }
    }

    private final FileBytes bytes;
    private final ByteRange extent;
    private final FileMetaData metadata;
    private final NavigableMap<Integer, Group> groups = new TreeMap<>();
    private final Map<Long, OffsetIndex> offsetIndexes = new HashMap<>();

    private ImportedFooter(FileBytes bytes, ByteRange extent, byte[] tail) {
        this.bytes = bytes;
        this.extent = extent;
        ParquetMetadata footer;
        try {
            footer = ParquetFooters.readFooter(new ByteArrayInputStream(tail));
        } catch (IOException | RuntimeException e) {
            throw bytes.corrupt("its footer cannot be parsed", e);
        }
        metadata = footer.getFileMetaData();
        for (BlockMetaData block : footer.getBlocks()) {
            int start = rows();
            if (start + block.getRowCount() > Integer.MAX_VALUE) {
                throw new IllegalArgumentException("it has more than " + Integer.MAX_VALUE + " rows");
            }
            if (block.getRowCount() > 0) {
                groups.put(
                        start,
                        new Group(
                                start,
                                start + (int) block.getRowCount(),
                                block.getColumns().stream()
                                        .collect(Collectors.toMap(ColumnChunkMetaData::getPath, chunk -> chunk))));
            }
        }
    }

    /** Reads the footer from the range that the table records. It fails if the bytes have changed since the import. */
    public static ImportedFooter recorded(FileBytes bytes, ByteRange extent) {
        return new ImportedFooter(bytes, extent, bytes.read(extent));
    }

    /** Finds and reads the footer at the end of a file of {@code size} bytes. */
    public static ImportedFooter find(FileBytes bytes, long size) {
        byte[] trailer = new byte[TRAILER_BYTES];
        if (size >= MAGIC_BYTES + TRAILER_BYTES) {
            bytes.read(size - TRAILER_BYTES, trailer, TRAILER_BYTES);
        }
        String magic = new String(trailer, TRAILER_BYTES - MAGIC_BYTES, MAGIC_BYTES, StandardCharsets.US_ASCII);
        long length = Integer.toUnsignedLong(
                        ByteBuffer.wrap(trailer).order(ByteOrder.LITTLE_ENDIAN).getInt())
                + TRAILER_BYTES;
        if (!magic.equals("PAR1") || length > Math.min(size - MAGIC_BYTES, Integer.MAX_VALUE)) {
            throw new IllegalArgumentException(
                    magic.equals("PARE") ? "it is encrypted" : "it is not a Parquet file, or is cut off");
        }
        byte[] tail = new byte[(int) length];
        bytes.read(size - length, tail, tail.length);
        return new ImportedFooter(bytes, ByteRange.of(size - length, tail), tail);
    }

    public ByteRange extent() {
        return extent;
    }

    public FileMetaData metadata() {
        return metadata;
    }

    public int rows() {
        return groups.isEmpty() ? 0 : groups.lastEntry().getValue().end();
    }

    /**
     * Whether Spark's decoder can start at any row of the file. If it cannot, it must read each row group from its
     * start, and may be unable to read the file at all.
     */
    public boolean isSeekable() {
        return groups.values().stream()
                .flatMap(group -> group.chunks().values().stream())
                .allMatch(chunk -> chunk.getEncodings().stream().allMatch(this::isSeekable));
    }

    /** Whether parquet-java wrote the file. Other writers have written some kinds of statistics incorrectly. */
    boolean isByParquetJava() {
        return String.valueOf(metadata.getCreatedBy()).startsWith("parquet-mr");
    }

    FileBytes bytes() {
        return bytes;
    }

    Group groupOf(int row) {
        return groups.floorEntry(row).getValue();
    }

    /** The row groups that hold the rows {@code [from, to)}. */
    Collection<Group> groups(int from, int to) {
        return from >= to ? List.of() : groups.subMap(groupOf(from).start(), to).values();
    }

    Optional<OffsetIndex> offsetIndex(ColumnChunkMetaData chunk) {
        return Optional.ofNullable(chunk.getOffsetIndexReference())
                .map(reference -> offsetIndexes.computeIfAbsent(reference.getOffset(), offset -> {
                    try {
                        return ParquetFooters.readOffsetIndex(read(reference));
                    } catch (IOException e) {
                        throw bytes.corrupt("an offset index cannot be parsed", e);
                    }
                }));
    }

    Optional<ColumnIndex> columnIndex(ColumnChunkMetaData chunk) {
        return Optional.ofNullable(chunk.getColumnIndexReference()).map(reference -> {
            try {
                return ParquetFooters.readColumnIndex(chunk, read(reference));
            } catch (IOException e) {
                throw bytes.corrupt("a column index cannot be parsed", e);
            }
        });
    }

    /**
     * Before version 1.8, parquet-java let a page's first value share a prefix with the previous page's last value.
     * BYTE_STREAM_SPLIT counts as not seekable, because only an attempt to decode it shows whether Spark supports it.
     */
    private boolean isSeekable(Encoding encoding) {
        return switch (encoding) {
            case DELTA_BYTE_ARRAY -> !CorruptDeltaByteArrays.requiresSequentialReads(metadata.getCreatedBy(), encoding);
            case BYTE_STREAM_SPLIT -> false;
            default -> true;
        };
    }

    private InputStream read(IndexReference reference) {
        byte[] index = new byte[reference.getLength()];
        bytes.read(reference.getOffset(), index, index.length);
        return new ByteArrayInputStream(index);
    }
}
