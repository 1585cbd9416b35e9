package dev.varve.internal.metadata;

import java.io.Serializable;

/**
 * New values for some rows of a fragment. The file's n-th row belongs to the n-th position in the coverage bitmap.
 *
 * @param coverage where in the file the bitmap of covered positions lies
 * @param rows how many positions are covered
 */
public record Overlay(DataFile file, ByteRange coverage, long rows) implements Serializable {}
