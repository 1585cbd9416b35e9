package dev.varve.internal.data.parquet;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;

/**
 * Compresses and decompresses the pages of one file. It calls Zstandard directly and reuses one context for all pages,
 * because Parquet's own codec creates a native stream for each page.
 */
@SuppressWarnings("deprecation")
public final class PageCodec extends CodecFactory.BytesCompressor {
    private static final int ZSTD_LEVEL = 3;
    private static final int FAST_ZSTD_LEVEL = 1;
    private static final int SMALL_PAGE_BYTES = 64 << 10;
    private static final int LARGE_PAGE_BYTES = 256 << 10;

    private final CompressionCodecName name;
    private final CodecFactory parquetCodecs;
    private final DataOutputBuffer uncompressed = new DataOutputBuffer();
    private byte[] compressed = new byte[0];
    private @Nullable ZstdCompressCtx compressor;
    private @Nullable ZstdDecompressCtx decompressor;

    public PageCodec(CompressionCodecName name, Configuration configuration) {
        this.name = name;
        this.parquetCodecs = new CodecFactory(configuration, ParquetProperties.DEFAULT_PAGE_SIZE);
    }

    /** As with Parquet's own compressors, the result is valid until the next call. */
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
        if (name != CompressionCodecName.ZSTD) {
            return parquetCodecs.getCompressor(name).compress(page);
        }
        page.writeAllTo(uncompressed.reset());
        int length = uncompressed.getLength();
        // A full page of this size has short values that did not suit a dictionary, such as ids.
        // The usual level finds chance matches in them that take more room than the bytes which they replace.
        boolean shortValues = length > SMALL_PAGE_BYTES && length <= LARGE_PAGE_BYTES;
        int size = compressAt(shortValues ? FAST_ZSTD_LEVEL : ZSTD_LEVEL);
        return BytesInput.from(compressed, 0, size);
    }

    /** Decompresses {@code length} bytes of {@code source} into the first {@code size} bytes of {@code target}. */
    public void decompress(byte[] source, int offset, int length, byte[] target, int size) throws IOException {
        if (name != CompressionCodecName.ZSTD) {
            BytesInput page =
                    parquetCodecs.getDecompressor(name).decompress(BytesInput.from(source, offset, length), size);
            System.arraycopy(page.toByteArray(), 0, target, 0, size);
            return;
        }
        if (decompressor == null) {
            decompressor = new ZstdDecompressCtx();
        }
        if (decompressor.decompressByteArray(target, 0, size, source, offset, length) != size) {
            throw new IOException("a page is shorter than its header says");
        }
    }

    @Override
    public CompressionCodecName getCodecName() {
        return name;
    }

    /**
     * Returns the buffer if it has at least this length. Otherwise returns a new buffer that is a little longer than
     * needed.
     */
    static byte[] ensureCapacity(byte[] buffer, int length) {
        return buffer.length >= length ? buffer : new byte[length + Math.min(length / 8, 1 << 16)];
    }

    /** Frees native memory. The codec stays usable. */
    @Override
    public void release() {
        parquetCodecs.release();
        if (compressor != null) {
            compressor.close();
            compressor = null;
        }
        if (decompressor != null) {
            decompressor.close();
            decompressor = null;
        }
    }

    private int compressAt(int level) {
        if (compressor == null) {
            compressor = new ZstdCompressCtx();
        }
        int bound = Math.toIntExact(Zstd.compressBound(uncompressed.getLength()));
        compressed = ensureCapacity(compressed, bound);
        return compressor
                .setLevel(level)
                .compressByteArray(compressed, 0, bound, uncompressed.getData(), 0, uncompressed.getLength());
    }
}
