package dev.varve.internal.spark.registry;

import dev.varve.VarveException;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;

/** Turns the names of tables and namespaces into the names of folders, and back. */
final class FolderNames {
    private static final Pattern UNSAFE = Pattern.compile("[%/\\\\:\\p{Cntrl}]|^[._]");
    private static final Pattern ESCAPE = Pattern.compile("%([0-9A-F]{2})");
    private static final int RANDOM_DIGITS = 8;

    private FolderNames() {}

    /** Escapes the characters that would make the name refer to another folder, or to a hidden one. */
    static Path child(Path parent, String name) {
        requireNotEmpty(name);
        return new Path(
                parent,
                UNSAFE.matcher(name)
                        .replaceAll(match -> String.format(
                                Locale.ROOT, "%%%02X", (int) match.group().charAt(0))));
    }

    static Path descendant(Path root, List<String> name) {
        return name.stream().reduce(root, FolderNames::child, (a, b) -> b);
    }

    /**
     * A folder for a new table that keeps its folder when it is renamed. The random ending lets a later table have the
     * same name.
     */
    static String unique(String root, List<String> name) {
        return descendant(new Path(root), name) + "-"
                + UUID.randomUUID().toString().substring(0, RANDOM_DIGITS);
    }

    static String nameOf(Path folder) {
        return ESCAPE.matcher(folder.getName())
                .replaceAll(
                        match -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(match.group(1), 16))));
    }

    static void requireNotEmpty(String name) {
        if (name.isEmpty()) {
            throw VarveException.of("VARVE_INVALID_NAME", "A table or namespace has an empty name.", "Give it a name.");
        }
    }
}
