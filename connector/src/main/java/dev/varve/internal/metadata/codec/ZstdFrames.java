package dev.varve.internal.metadata.codec;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.varve.internal.errors.FileErrors;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Compresses and decompresses Zstandard frames, with a limit on the decompressed size. */
final class ZstdFrames {
    static final int MAX_CONTENT = 512 << 20;
    private static final int LEVEL = 3;

    private ZstdFrames() {}

    static byte[] compress(byte[] content) {
        FileErrors.require(content.length <= MAX_CONTENT, "a frame is too large");
        return Zstd.compress(content, LEVEL);
    }

    /**
     * Allocates memory as bytes are decompressed. It ignores the size in the frame's header, which a damaged file may
     * overstate.
     */
    static byte[] decompress(byte[] bytes, int offset, int length, int limit) throws IOException {
        try (InputStream in = new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(bytes, offset, length))) {
            byte[] content = in.readNBytes(limit);
            FileErrors.require(in.read() < 0, "a frame expands beyond its limit");
            return content;
        }
    }
}
