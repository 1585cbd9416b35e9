package dev.varve.internal.metadata;

import java.io.Serializable;

/**
 * New values for some rows of a fragment. A position's value is at its rank in the coverage.
 *
 * @param coverage where in the file the bitmap of covered positions lies
 * @param rows how many positions are covered
 */
public record Overlay(DataFile file, ByteRange coverage, long rows) implements Serializable {}
