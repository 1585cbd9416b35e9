package dev.varve.internal.spark.catalyst;

import org.apache.spark.rdd.InputFileBlockHolder;

/** The file that {@code input_file_name()} reports for the rows that the current task is reading. */
public final class CurrentInputFile {
    private CurrentInputFile() {}

    public static void set(String path, long size) {
        InputFileBlockHolder.set(path, 0, size);
    }

    public static void unset() {
        InputFileBlockHolder.unset();
    }
}
