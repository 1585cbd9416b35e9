package dev.varve.internal.config;

import static dev.varve.internal.config.OptionUse.APPEND;
import static dev.varve.internal.config.OptionUse.CHANGES;
import static dev.varve.internal.config.OptionUse.CHANGES_STREAM;
import static dev.varve.internal.config.OptionUse.CREATE;
import static dev.varve.internal.config.OptionUse.MERGE;
import static dev.varve.internal.config.OptionUse.OVERWRITE;
import static dev.varve.internal.config.OptionUse.QUERY;
import static dev.varve.internal.config.OptionUse.SINK;
import static dev.varve.internal.config.OptionUse.STREAM;
import static dev.varve.internal.config.OptionUse.SYSTEM_TABLE;
import static dev.varve.internal.config.OptionUse.UPDATE_OR_DELETE;

import dev.varve.VarveException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says which kinds of statement honour a group of options, and which ignore it. Every other kind refuses the options,
 * so a newly added kind refuses all options until it is listed here.
 *
 * @param ignoredBy the kinds of statement for which the options cannot affect the rows
 * @param noOpValue the value, if any, with which the option requests nothing. Every kind of statement accepts that
 *     value.
 * @param remedy the advice in the error for a refused option
 */
record OptionDefinition(
        List<String> names,
        Set<OptionUse> honouredBy,
        Set<OptionUse> ignoredBy,
        Optional<Boolean> noOpValue,
        String remedy) {
    private static final OptionUse[] READS = OptionUse.reads().toArray(OptionUse[]::new);
    private static final OptionUse[] WRITES = OptionUse.writes().toArray(OptionUse[]::new);
    private static final OptionUse[] ROW_READERS = {QUERY, STREAM, CHANGES, CHANGES_STREAM, UPDATE_OR_DELETE, MERGE};
    private static final String USE_FEED =
            "Read the change feed (t.changes, or readChangeFeed on a path), or use readStream.";

    /**
     * Varve's own options come first. They are followed by the options that select or replace rows in Delta or Iceberg,
     * which would give wrong rows if Varve ignored them.
     */
    static final List<OptionDefinition> ALL = List.of(
            of(
                            "Say what an overwrite replaces with 'window' or 'replaceWhere', or leave the option out of an append. To select rows of a system table, use WHERE.",
                            "eventTimeFrom",
                            "eventTimeTo",
                            "insertTimeFrom",
                            "insertTimeTo",
                            "lookback",
                            "lookbackOffset",
                            "lookbackFrom")
                    .honoured(ROW_READERS),
            of(
                            "To replace a window, overwrite a table that exists, as writeTo(...).overwrite(lit(true)) does. To append, leave the option out. To select rows of a system table, use WHERE.",
                            "window")
                    .honoured(ROW_READERS)
                    .honoured(OVERWRITE, SINK),
            of("Use ORDER BY in a batch read.", "ordered")
                    .honoured(QUERY)
                    .ignored(WRITES)
                    .ignored(UPDATE_OR_DELETE, MERGE)
                    .withNoOpValue(false),
            of(
                            "A write goes to the newest version of the table, or of the 'branch' that it names. A stream begins at its 'startingVersion'.",
                            "versionAsOf",
                            "timestampAsOf",
                            "snapshot-id")
                    .honoured(QUERY, CHANGES, SYSTEM_TABLE),
            of("Create the table first, and then the branch.", "branch")
                    .honoured(ROW_READERS)
                    .honoured(SYSTEM_TABLE, APPEND, OVERWRITE, SINK),
            of(
                            "Spark does not let an option change a catalog table's columns: read t.changes instead.",
                            "readChangeFeed")
                    .honoured(CHANGES, CHANGES_STREAM)
                    .ignored(WRITES)
                    .withNoOpValue(false),
            of(USE_FEED, "startingVersion")
                    .honoured(STREAM, CHANGES, CHANGES_STREAM)
                    .ignored(WRITES),
            of("Read the change feed as a batch, or end a stream with Trigger.AvailableNow.", "endingVersion")
                    .honoured(CHANGES)
                    .ignored(WRITES),
            of(USE_FEED, "insertsOnly")
                    .honoured(STREAM, CHANGES, CHANGES_STREAM)
                    .ignored(WRITES)
                    .withNoOpValue(false),
            of("Use readStream.", "maxFilesPerTrigger", "maxBytesPerTrigger")
                    .honoured(STREAM, CHANGES_STREAM)
                    .ignored(QUERY, CHANGES, SYSTEM_TABLE, UPDATE_OR_DELETE, MERGE)
                    .ignored(WRITES),
            of("Use ORDER BY, or readStream.", "withEventTimeOrder")
                    .honoured(STREAM, CHANGES_STREAM)
                    .ignored(WRITES)
                    .withNoOpValue(false),
            of(
                            "Overwrite a table that exists, as writeTo(...).overwrite(lit(true)) and mode(\"overwrite\").save(path) do.",
                            "replaceWhere",
                            "sourceDataHash")
                    .honoured(OVERWRITE, SINK)
                    .ignored(READS),
            of("Leave it out.", "partitionOverwriteMode")
                    .honoured(OVERWRITE, SINK)
                    .ignored(READS)
                    .ignored(APPEND, CREATE, UPDATE_OR_DELETE, MERGE),
            of("Write MERGE WITH SCHEMA EVOLUTION.", "mergeSchema")
                    .honoured(APPEND, OVERWRITE, SINK)
                    .ignored(READS)
                    .ignored(CREATE, UPDATE_OR_DELETE)
                    .withNoOpValue(false),
            of(
                            "Replace a catalog table with CREATE OR REPLACE TABLE, or with saveAsTable in overwrite mode.",
                            "overwriteSchema")
                    .honoured(CREATE)
                    .ignored(READS)
                    .ignored(APPEND, SINK, UPDATE_OR_DELETE, MERGE)
                    .withNoOpValue(false),
            of("Leave them out: a stream records each batch under its own id.", "txnAppId", "txnVersion")
                    .honoured(APPEND, OVERWRITE, CREATE, UPDATE_OR_DELETE, MERGE)
                    .ignored(READS),
            of("Leave it out.", "userMetadata")
                    .honoured(WRITES)
                    .honoured(UPDATE_OR_DELETE, MERGE)
                    .ignored(READS),
            of(
                            "Use 'startingVersion' and 'endingVersion'; the table's snapshots list when each version was committed. To select rows by arrival, use 'insertTimeFrom' and 'insertTimeTo'.",
                            "startingTimestamp",
                            "endingTimestamp",
                            "start-timestamp",
                            "end-timestamp",
                            "stream-from-timestamp")
                    .ignored(WRITES),
            of(
                            "Read the table's changes with 'startingVersion' and 'endingVersion', both inclusive.",
                            "start-snapshot-id",
                            "end-snapshot-id")
                    .ignored(WRITES),
            of(
                            "Set 'insertsOnly' to get every new row and ignore updates and deletes, or read the change feed to get those too.",
                            "ignoreDeletes",
                            "ignoreChanges",
                            "ignoreFileDeletion",
                            "skipChangeCommits",
                            "streaming-skip-delete-snapshots",
                            "streaming-skip-overwrite-snapshots")
                    .ignored(WRITES)
                    .withNoOpValue(false),
            of("Use 'maxFilesPerTrigger' or 'maxBytesPerTrigger'.", "streaming-max-rows-per-micro-batch")
                    .ignored(WRITES),
            of("Select rows with a filter.", "excludeRegex", "scan-task-set-id", "file-scan-task-set-id")
                    .ignored(WRITES),
            of(
                            "Use MERGE or the property 'unique-key' to replace rows by key, or 'partitionOverwriteMode' = 'dynamic' to replace the partitions that receive rows.",
                            "replaceOn",
                            "replaceUsing")
                    .ignored(READS),
            of(
                            "Leave it out: conflicts are checked from the version at which the statement began.",
                            "validate-from-snapshot-id")
                    .ignored(READS),
            of("Call rewrite_data_files.", "rewritten-file-scan-task-set-id").ignored(READS),
            of("Call rewrite_data_files to rearrange rows.", "dataChange")
                    .ignored(READS)
                    .withNoOpValue(true));

    /** The rule for a name, whatever its letter case and punctuation. */
    static Optional<OptionDefinition> forName(String name) {
        return ALL.stream()
                .filter(rule -> rule.names.stream()
                        .map(SpellingSuggestions::normalize)
                        .anyMatch(SpellingSuggestions.normalize(name)::equals))
                .findFirst();
    }

    /**
     * Fails unless at least one of {@code uses} honours or ignores the option. The caller passes several uses if it
     * does not yet know the kind of the statement.
     */
    void check(String name, String value, Set<OptionUse> uses) {
        if (uses.stream().anyMatch(use -> honouredBy.contains(use) || ignoredBy.contains(use))
                || noOpValue
                        .filter(flag -> flag == ValueParser.flag(Options.subject(name), value))
                        .isPresent()) {
            return;
        }
        boolean isWrite = OptionUse.writes().containsAll(uses);
        boolean suitsAnotherSaveMode = isWrite && !Collections.disjoint(honouredBy, OptionUse.writes());
        String subject = uses.size() == 1 ? uses.iterator().next().subject() : isWrite ? "A write" : "A read";
        throw VarveException.of(
                suitsAnotherSaveMode ? "VARVE_CONFLICTING_OPTIONS" : "VARVE_UNSUPPORTED_OPTION",
                subject + " cannot honour the option '" + name + "'.",
                remedy);
    }

    private static OptionDefinition of(String remedy, String... names) {
        return new OptionDefinition(List.of(names), Set.of(), Set.of(), Optional.empty(), remedy);
    }

    private OptionDefinition honoured(OptionUse... uses) {
        return new OptionDefinition(names, plus(honouredBy, uses), ignoredBy, noOpValue, remedy);
    }

    private OptionDefinition ignored(OptionUse... uses) {
        return new OptionDefinition(names, honouredBy, plus(ignoredBy, uses), noOpValue, remedy);
    }

    private OptionDefinition withNoOpValue(boolean value) {
        return new OptionDefinition(names, honouredBy, ignoredBy, Optional.of(value), remedy);
    }

    private static Set<OptionUse> plus(Set<OptionUse> some, OptionUse... more) {
        return Stream.concat(some.stream(), Arrays.stream(more)).collect(Collectors.toUnmodifiableSet());
    }
}
