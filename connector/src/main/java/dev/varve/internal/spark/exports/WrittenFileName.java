package dev.varve.internal.spark.exports;

import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the name of a file in an export's {@code data} folder says. The name is a UUID followed by one of the suffixes
 * that this class makes.
 *
 * @param contentVersion present for a copy in the older form, {@code <uuid>.f<id>v<version>.parquet}. Such a copy holds
 *     all the rows that were live at this content version of the fragment, and has no hidden columns.
 */
record WrittenFileName(long fragmentId, OptionalLong contentVersion) {
    private static final Pattern NAME =
            Pattern.compile("[0-9a-f-]{36}\\.f(\\d+)(?:v(\\d+)p?|-rows|-deletes)\\.(?:parquet|puffin)");

    static String copySuffix(long fragmentId) {
        return ".f" + fragmentId + "-rows.parquet";
    }

    static String deletesSuffix(long fragmentId, boolean vector) {
        return ".f" + fragmentId + "-deletes." + (vector ? "puffin" : "parquet");
    }

    /** Empty if an export did not write the file. */
    static Optional<WrittenFileName> parse(String path) {
        return Optional.of(NAME.matcher(ExportFolder.fileName(path)))
                .filter(Matcher::matches)
                .map(name -> new WrittenFileName(
                        Long.parseLong(name.group(1)),
                        name.group(2) == null ? OptionalLong.empty() : OptionalLong.of(Long.parseLong(name.group(2)))));
    }
}
