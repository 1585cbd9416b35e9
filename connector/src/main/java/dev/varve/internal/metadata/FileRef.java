package dev.varve.internal.metadata;

import java.io.Serializable;

/** A manifest or a manifest list, with the CRC32C of all its bytes. */
public record FileRef(String path, long size, int crc32c) implements Serializable {
    /** Describes a file that holds {@code bytes}. */
    public static FileRef of(String path, byte[] bytes) {
        return new FileRef(path, bytes.length, ByteRange.of(0, bytes).crc32c());
    }
}
