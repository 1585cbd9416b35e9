package dev.varve.internal.spark.imports;

import org.jspecify.annotations.Nullable;

/**
 * What an import did.
 *
 * @param filesInPlace the number of source files that the table now reads in place
 * @param filesCopied the number of source files whose rows were copied
 * @param filesSkipped the number of source files that had been imported before
 * @param snapshotId the table's newest snapshot after the import
 */
public record ImportResult(
        long filesInPlace,
        long filesCopied,
        long filesSkipped,
        long rows,
        long snapshotId,
        @Nullable String warning) {}
