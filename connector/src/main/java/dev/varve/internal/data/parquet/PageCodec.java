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
 * Compresses and expands the pages of one file. Zstandard is called directly, with one context for all pages; Parquet's
 * own route builds a native stream for each.
 */
@SuppressWarnings("deprecation")
public final class PageCodec extends CodecFactory.BytesCompressor {
    private static final int ZSTD_LEVEL = 3;

    private final CompressionCodecName name;
    private final CodecFactory others;
    private final DataOutputBuffer plain = new DataOutputBuffer();
    private byte[] packed = new byte[0];
    private @Nullable ZstdCompressCtx compressor;
    private @Nullable ZstdDecompressCtx decompressor;

    public PageCodec(CompressionCodecName name, Configuration configuration) {
        this.name = name;
        this.others = new CodecFactory(configuration, ParquetProperties.DEFAULT_PAGE_SIZE);
    }

    /** As with Parquet's own compressors, the result is valid until the next call. */
    @Override
    public BytesInput compress(BytesInput page) throws IOException {
        if (name != CompressionCodecName.ZSTD) {
            return others.getCompressor(name).compress(page);
        }
        if (compressor == null) {
            compressor = new ZstdCompressCtx().setLevel(ZSTD_LEVEL);
        }
        page.writeAllTo(plain.reset());
        int bound = Math.toIntExact(Zstd.compressBound(plain.getLength()));
        packed = atLeast(packed, bound);
        return BytesInput.from(
                packed, 0, compressor.compressByteArray(packed, 0, bound, plain.getData(), 0, plain.getLength()));
    }

    /** Expands {@code length} bytes of {@code source} into the first {@code size} of {@code target}. */
    public void expand(byte[] source, int offset, int length, byte[] target, int size) throws IOException {
        if (name != CompressionCodecName.ZSTD) {
            BytesInput page = others.getDecompressor(name).decompress(BytesInput.from(source, offset, length), size);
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

    /** The buffer if it is long enough, or else an empty one with room to spare. */
    static byte[] atLeast(byte[] buffer, int length) {
        return buffer.length >= length ? buffer : new byte[length + Math.min(length / 8, 1 << 16)];
    }

    /** Frees native memory. The codec stays usable. */
    @Override
    public void release() {
        others.release();
        if (compressor != null) {
            compressor.close();
            compressor = null;
        }
        if (decompressor != null) {
            decompressor.close();
            decompressor = null;
        }
    }
}
