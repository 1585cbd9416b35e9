package dev.varve.internal.spark.exports;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Decides which of a fragment's copies, or of a file's delete files, to merge into the one that is being written. Only
 * files of about the same size are merged. So a small change does not rewrite a large file, and yet the number of files
 * grows only with the logarithm of the number of changes.
 */
final class SmallFiles {
    private static final int MIN_MERGED = 7;

    private SmallFiles() {}

    /** Chooses the smallest files, for as long as each has at most twice the rows of those before it and the new ones. */
    static <T> List<T> toMerge(List<T> files, ToLongFunction<T> rows, long newRows) {
        List<T> merged = new ArrayList<>();
        long total = newRows;
        for (T file : files.stream().sorted(Comparator.comparingLong(rows)).toList()) {
            if (rows.applyAsLong(file) > 2 * total) {
                break;
            }
            merged.add(file);
            total += rows.applyAsLong(file);
        }
        return merged.size() < MIN_MERGED ? List.of() : merged;
    }
}
