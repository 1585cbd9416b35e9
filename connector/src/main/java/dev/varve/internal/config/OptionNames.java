package dev.varve.internal.config;

import dev.varve.VarveException;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Resolves option names and their synonyms, and suggests the right name for a misspelled one. */
public final class OptionNames {
    /** Iceberg's name for {@code timestampAsOf}, which takes milliseconds since 1970. */
    static final String AS_OF_MILLIS = "as-of-timestamp";

    /** Our name for each Delta or Iceberg option that means the same. */
    private static final Map<String, String> SYNONYMS = Map.ofEntries(
            Map.entry("tag", "versionAsOf"),
            Map.entry(AS_OF_MILLIS, "timestampAsOf"),
            Map.entry("readChangeData", "readChangeFeed"),
            Map.entry("streaming-max-files-per-micro-batch", "maxFilesPerTrigger"),
            Map.entry("merge-schema", "mergeSchema"),
            Map.entry("overwrite-mode", "partitionOverwriteMode"));

    /**
     * Suggestions by prefix, for wrong names such as {@code eventTimeStart} that are too different to count as
     * misspellings.
     */
    private static final Map<String, String> READ_OPTIONS_BY_PREFIX = Map.of(
            "eventtime", "eventTimeFrom' or 'eventTimeTo",
            "inserttime", "insertTimeFrom' or 'insertTimeTo",
            "lookback", "lookback",
            "version", "versionAsOf",
            "startversion", "startingVersion",
            "endversion", "endingVersion");

    private OptionNames() {}

    /** Varve's names of all options that at least one kind of statement supports. */
    public static List<String> all() {
        return honouredBy(EnumSet.allOf(OptionUse.class));
    }

    /** Varve's name for an option or one of its synonyms; empty if no kind of statement supports the option. */
    public static Optional<String> ours(String name) {
        return Stream.concat(all().stream(), SYNONYMS.keySet().stream())
                .filter(name.strip()::equalsIgnoreCase)
                .findFirst()
                .map(known -> SYNONYMS.getOrDefault(known, known));
    }

    /** Fails if the name looks like a misspelling of an option that one of these uses supports. */
    static void requireNotMisspelled(String name, Set<OptionUse> uses) {
        List<String> names = honouredBy(uses);
        boolean isWrite = OptionUse.writes().containsAll(uses);
        Optional<String> suggestion = SpellingSuggestions.of(name, names)
                .or(() -> SpellingSuggestions.of(name, SYNONYMS.keySet())
                        .map(SYNONYMS::get)
                        .filter(names::contains))
                .or(() -> isWrite ? TableProperties.suggestionFor(name) : suggestByPrefix(name));
        if (suggestion.isPresent()) {
            throw VarveException.of(
                    "VARVE_UNKNOWN_OPTION",
                    "There is no " + (isWrite ? "write" : "read") + " option '" + name
                            + "', so it would have no effect.",
                    "Write '" + suggestion.get() + "'.");
        }
    }

    private static List<String> honouredBy(Set<OptionUse> uses) {
        return OptionDefinition.ALL.stream()
                .filter(rule -> !Collections.disjoint(rule.honouredBy(), uses))
                .flatMap(rule -> rule.names().stream())
                .toList();
    }

    private static Optional<String> suggestByPrefix(String name) {
        return READ_OPTIONS_BY_PREFIX.entrySet().stream()
                .filter(prefix -> SpellingSuggestions.normalize(name).startsWith(prefix.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
