package dev.varve.internal.metadata;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Additions to format 1 that a reader or writer must understand to use a table. The first commit that uses a feature
 * records it in the version file. A reader feature is never removed, because a rollback can bring back any older file.
 */
public final class Features {
    /** Files may hold a {@code TIME} in nanoseconds, which a reader that expects microseconds would get wrong. */
    public static final String TIME_NANOSECONDS = "time-nanoseconds";

    /**
     * The element of a list, or the key or value of a map, was widened from {@code VOID} and got a new id. Older files
     * still hold it under the old id.
     */
    public static final String WIDENED_VOID_PARTS = "widened-void-parts";

    /** Files may hold a {@code VARIANT} in typed columns, which a reader of only {@code value} and {@code metadata} would lose. */
    public static final String SHREDDED_VARIANTS = "shredded-variants";

    /** A catalog's database decides which commit gets each version, so a writer that does not ask it must not write. */
    public static final String CATALOG_COMMITS = "catalog-commits";

    /** The definition has constraints. A writer that ignored them could store rows that break them. */
    public static final String CHECK_CONSTRAINTS = "check-constraints";

    /** The definition has a unique key. A writer that ignored it could store two rows with the same key. */
    public static final String UNIQUE_KEY = "unique-key";

    private static final Set<String> KNOWN_TO_READ = Set.of(TIME_NANOSECONDS, WIDENED_VOID_PARTS, SHREDDED_VARIANTS);
    private static final Set<String> KNOWN_TO_WRITE = Set.of(CATALOG_COMMITS, CHECK_CONSTRAINTS, UNIQUE_KEY);
    private static final int MICROSECOND_DIGITS = 6;

    private Features() {}

    /** The features needed to read files that this release writes under a schema. */
    public static List<String> toReadFilesOf(Schema schema) {
        boolean nanoseconds = schema.fields().stream()
                .flatMap(Field::tree)
                .map(Field::type)
                .anyMatch(type -> type.kind() == Type.Kind.TIME && type.precision() > MICROSECOND_DIGITS);
        return nanoseconds ? List.of(TIME_NANOSECONDS) : List.of();
    }

    /** The features needed to read these files, besides those that their schema calls for. */
    public static List<String> toRead(FragmentFiles files) {
        return files.valueFiles().anyMatch(DataFile::shredded) ? List.of(SHREDDED_VARIANTS) : List.of();
    }

    /** The features that a writer needs for a table with this definition. */
    public static List<String> toWrite(TableDefinition definition) {
        List<String> features = new ArrayList<>();
        if (!definition.constraints().isEmpty()) {
            features.add(CHECK_CONSTRAINTS);
        }
        if (definition.uniqueKey() != null) {
            features.add(UNIQUE_KEY);
        }
        return features;
    }

    /** The features that a reader needs to read files of the earlier schema with the later schema. */
    public static List<String> toReadAcross(Schema earlier, Schema later) {
        boolean widened = earlier.fields().stream()
                .flatMap(Field::tree)
                .filter(field ->
                        field.type().kind() == Type.Kind.LIST || field.type().kind() == Type.Kind.MAP)
                .anyMatch(field -> later.find(field.id())
                        .filter(now -> !partIds(now).equals(partIds(field)))
                        .isPresent());
        return widened ? List.of(WIDENED_VOID_PARTS) : List.of();
    }

    private static List<Integer> partIds(Field listOrMap) {
        return listOrMap.type().children().stream().map(Field::id).toList();
    }

    public static void checkReadable(List<String> readerFeatures, String path) {
        requireKnown(readerFeatures, KNOWN_TO_READ, path);
    }

    static void checkWritable(List<String> writerFeatures, String location) {
        requireKnown(writerFeatures, KNOWN_TO_WRITE, "Writing to " + location);
    }

    private static void requireKnown(List<String> features, Set<String> known, String subject) {
        List<String> unknown =
                features.stream().filter(name -> !known.contains(name)).toList();
        if (!unknown.isEmpty()) {
            throw FileErrors.unsupported(subject, "the features " + unknown);
        }
    }
}
