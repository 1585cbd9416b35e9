package dev.varve.internal.metadata;

import java.io.Serializable;

/**
 * A file that is one bitmap of deleted positions. The deletion files of one fragment never share a position.
 *
 * @param rows how many positions it holds
 */
public record DeletionFile(String path, ByteRange bitmap, long rows) implements Serializable {}
