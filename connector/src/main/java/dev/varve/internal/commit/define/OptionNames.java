package dev.varve.internal.commit.define;

import dev.varve.VarveException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The options of a read or of a write.
 *
 * @param synonyms our name for each Delta or Iceberg option that means the same
 * @param refusals the options that would select or replace data elsewhere and so must not be ignored here
 */
record OptionNames(String action, List<String> names, Map<String, String> synonyms, List<Refusal> refusals) {
    /** Iceberg's name for {@code timestampAsOf}, which takes milliseconds since 1970. */
    static final String AS_OF_MILLIS = "as-of-timestamp";

    private static final Map<String, String> READ_STEMS = Map.of(
            "eventtime", "eventTimeFrom' or 'eventTimeTo",
            "inserttime", "insertTimeFrom' or 'insertTimeTo",
            "lookback", "lookback",
            "version", "versionAsOf",
            "startversion", "startingVersion",
            "endversion", "endingVersion");

    static final OptionNames READ = new OptionNames(
            "read",
            List.of(
                    "eventTimeFrom",
                    "eventTimeTo",
                    "insertTimeFrom",
                    "insertTimeTo",
                    "window",
                    "lookback",
                    "lookbackOffset",
                    "lookbackFrom",
                    "ordered",
                    "versionAsOf",
                    "timestampAsOf",
                    "branch",
                    "readChangeFeed",
                    "startingVersion",
                    "endingVersion",
                    "maxFilesPerTrigger",
                    "maxBytesPerTrigger",
                    "insertsOnly",
                    "withEventTimeOrder"),
            Map.ofEntries(
                    Map.entry("snapshot-id", "versionAsOf"),
                    Map.entry("tag", "versionAsOf"),
                    Map.entry(AS_OF_MILLIS, "timestampAsOf"),
                    Map.entry("readChangeData", "readChangeFeed"),
                    Map.entry("streaming-max-files-per-micro-batch", "maxFilesPerTrigger")),
            List.of(
                    Refusal.always(
                            "Use 'startingVersion' and 'endingVersion'; the table's snapshots list when each version"
                                    + " was committed. To select rows by arrival, use 'insertTimeFrom' and"
                                    + " 'insertTimeTo'.",
                            "startingTimestamp",
                            "endingTimestamp",
                            "start-timestamp",
                            "end-timestamp",
                            "stream-from-timestamp"),
                    Refusal.always(
                            "Read the table's changes with 'startingVersion' and 'endingVersion', both inclusive.",
                            "start-snapshot-id",
                            "end-snapshot-id"),
                    Refusal.unless(
                            false,
                            "Set 'insertsOnly' to get every new row and ignore updates and deletes, or read the change"
                                    + " feed to get those too.",
                            "ignoreDeletes",
                            "ignoreChanges",
                            "ignoreFileDeletion",
                            "skipChangeCommits",
                            "streaming-skip-delete-snapshots",
                            "streaming-skip-overwrite-snapshots"),
                    Refusal.always(
                            "Use 'maxFilesPerTrigger' or 'maxBytesPerTrigger'.", "streaming-max-rows-per-micro-batch"),
                    Refusal.always(
                            "Select rows with a filter.",
                            "excludeRegex",
                            "scan-task-set-id",
                            "file-scan-task-set-id")));

    static final OptionNames WRITE = new OptionNames(
            "write",
            List.of(
                    "window",
                    "replaceWhere",
                    "sourceDataHash",
                    "branch",
                    "mergeSchema",
                    "txnAppId",
                    "txnVersion",
                    "partitionOverwriteMode",
                    "overwriteSchema"),
            Map.of("merge-schema", "mergeSchema", "overwrite-mode", "partitionOverwriteMode"),
            List.of(
                    Refusal.always(
                            "Use MERGE to replace rows by key, or 'partitionOverwriteMode' = 'dynamic' to replace the"
                                    + " partitions that receive rows.",
                            "replaceOn",
                            "replaceUsing"),
                    Refusal.always(
                            "Say what an overwrite replaces with 'window' or 'replaceWhere'.",
                            "eventTimeFrom",
                            "eventTimeTo",
                            "insertTimeFrom",
                            "insertTimeTo",
                            "lookback",
                            "lookbackOffset",
                            "lookbackFrom"),
                    Refusal.always(
                            "A write goes to the newest version of the table, or of the 'branch' that it names.",
                            "versionAsOf",
                            "timestampAsOf",
                            "snapshot-id",
                            AS_OF_MILLIS,
                            "tag"),
                    Refusal.always(
                            "Leave it out: conflicts are checked from the version at which the statement began.",
                            "validate-from-snapshot-id"),
                    Refusal.always("Call rewrite_data_files.", "rewritten-file-scan-task-set-id"),
                    Refusal.unless(true, "Call rewrite_data_files to rearrange rows.", "dataChange")));

    /** @param harmless the value, if any, with which such an option asks for nothing */
    record Refusal(List<String> names, Optional<Boolean> harmless, String remedy) {
        static Refusal always(String remedy, String... names) {
            return new Refusal(List.of(names), Optional.empty(), remedy);
        }

        static Refusal unless(boolean harmless, String remedy, String... names) {
            return new Refusal(List.of(names), Optional.of(harmless), remedy);
        }
    }

    /** Our name for an option, or its own if it is no concern of ours. */
    String resolve(String name, String value) {
        Optional<String> ours = spelledAs(name, names.stream())
                .or(() -> spelledAs(name, synonyms.keySet().stream()).map(synonyms::get));
        if (ours.isPresent()) {
            return ours.get();
        }
        if (!TableProperties.isKnown(name)) {
            refuseForeign(name, value);
            Optional<String> meant = meantBy(name);
            if (meant.isPresent()) {
                throw new VarveException(
                        "VARVE_UNKNOWN_OPTION",
                        "There is no " + action + " option '" + name + "', so it would have no effect.",
                        "Write '" + meant.get() + "'.");
            }
        }
        return name;
    }

    private void refuseForeign(String name, String value) {
        String letters = NearMiss.letters(name);
        for (Refusal refusal : refusals) {
            if (refusal.names().stream().map(NearMiss::letters).anyMatch(letters::equals)
                    && refusal.harmless()
                            .filter(harmless -> harmless == TypedValues.flag(Options.subject(name), value))
                            .isEmpty()) {
                throw new VarveException(
                        "VARVE_UNSUPPORTED_OPTION",
                        "A " + action + " cannot honour the option '" + name + "'.",
                        refusal.remedy());
            }
        }
    }

    private Optional<String> meantBy(String name) {
        return NearMiss.of(name, names)
                .or(() -> NearMiss.of(name, synonyms.keySet()).map(synonyms::get))
                .or(() -> equals(WRITE) ? TableProperties.meantBy(name) : guessedAtBy(name));
    }

    /** Catches guesses such as {@code eventTimeStart}, which are too far off to count as slips. */
    private static Optional<String> guessedAtBy(String name) {
        return READ_STEMS.entrySet().stream()
                .filter(stem -> NearMiss.letters(name).startsWith(stem.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    private static Optional<String> spelledAs(String name, Stream<String> candidates) {
        return candidates.filter(name.strip()::equalsIgnoreCase).findFirst();
    }
}
