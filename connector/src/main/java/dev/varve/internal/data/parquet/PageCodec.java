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
    /** A level of Zstandard. The other codecs have only one. */
    enum Effort {
        LOW(1),
        USUAL(3);

        private final int level;

        Effort(int level) {
            this.level = level;
        }
    }

    /** The usual effort takes about twice as long, so it must save at least this share of the bytes. */
    private static final double MIN_SAVING = 0.01;

    private final CompressionCodecName name;
    private final CodecFactory parquetCodecs;
    private final DataOutputBuffer uncompressed = new DataOutputBuffer();
    private Effort effort = Effort.USUAL;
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
        int size = compress(uncompressed.getData(), uncompressed.getLength(), effort);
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

    /**
     * Tries both efforts on a page. In random text, such as ids, the usual effort finds only chance matches, which may even take
     * more room than the bytes that they replace.
     */
    Effort effortFor(byte[] page, int length) {
        return name == CompressionCodecName.ZSTD
                        && compress(page, length, Effort.USUAL) > (1 - MIN_SAVING) * compress(page, length, Effort.LOW)
                ? Effort.LOW
                : Effort.USUAL;
    }

    /** Applies to the pages that are compressed from now on. */
    void setEffort(Effort chosen) {
        effort = chosen;
    }

    private int compress(byte[] page, int length, Effort chosen) {
        if (compressor == null) {
            compressor = new ZstdCompressCtx();
        }
        int bound = Math.toIntExact(Zstd.compressBound(length));
        compressed = ensureCapacity(compressed, bound);
        return compressor.setLevel(chosen.level).compressByteArray(compressed, 0, bound, page, 0, length);
    }
}
