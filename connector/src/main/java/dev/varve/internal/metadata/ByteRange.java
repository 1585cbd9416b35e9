package dev.varve.internal.metadata;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonPropertyOrder;
import java.io.Serializable;
import java.util.zip.CRC32C;

/** A run of bytes inside a file, with their CRC32C. */
@JsonFormat(shape = JsonFormat.Shape.ARRAY)
@JsonPropertyOrder({"offset", "length", "crc32c"})
public record ByteRange(long offset, int length, int crc32c) implements Serializable {
    /** Describes {@code bytes}, which lie at {@code offset}. */
    public static ByteRange of(long offset, byte[] bytes) {
        CRC32C crc = new CRC32C();
        crc.update(bytes);
        return new ByteRange(offset, bytes.length, (int) crc.getValue());
    }
}
