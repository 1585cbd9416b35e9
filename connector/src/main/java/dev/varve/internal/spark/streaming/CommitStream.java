package dev.varve.internal.spark.streaming;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.readers.ReaderFactory;
import dev.varve.internal.spark.selection.OptionFilters;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.streaming.StreamOffset.Place;
import dev.varve.internal.spark.streaming.StreamOffset.Progress;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.streaming.MicroBatchStream;
import org.apache.spark.sql.connector.read.streaming.Offset;
import org.apache.spark.sql.connector.read.streaming.ReadAllAvailable;
import org.apache.spark.sql.connector.read.streaming.ReadLimit;
import org.apache.spark.sql.connector.read.streaming.SupportsTriggerAvailableNow;
import org.jspecify.annotations.Nullable;

/**
 * A table as a stream: its current rows, or those from a given version, and then what each commit does.
 *
 * <p>A version that only adds fragments is delivered by event time if it takes several batches. Any other goes by
 * fragment id, which puts the deletes of an overwrite before its inserts.
 */
public final class CommitStream implements MicroBatchStream, SupportsTriggerAvailableNow {
    private static final int DEFAULT_FILES_PER_TRIGGER = 1000;
    /**
     * If a stream uses one metadata column, Spark 4.1 expects all of them after the table's own, and does not tell the
     * source. It ignores columns that it did not expect, so they are always delivered.
     */
    private static final boolean SPARK_HIDES_COLUMNS =
            SparkVersions.running().startsWith("4.1.");

    private final SparkSession spark;
    private final TableState table;
    private final Options options;
    private final List<Field> columns;
    private final EmittedChanges emission;
    private final Filter rows;
    private final long maxFiles;
    private final long maxBytes;
    private final boolean cutsByTime;
    /** The commits of the batch being planned, so that each is worked out once. */
    private final NavigableMap<Long, CommitChanges> recent = new TreeMap<>();

    private final NavigableMap<Long, CommitChanges> recentByTime = new TreeMap<>();

    private long lastVersion = Long.MAX_VALUE;

    public CommitStream(
            SparkSession spark, TableState table, Options options, List<Field> columns, EmittedChanges emission) {
        this.spark = spark;
        this.table = table;
        this.options = options;
        this.columns = SPARK_HIDES_COLUMNS ? withMetadataColumns(columns) : columns;
        this.emission = options.flag("insertsOnly") ? EmittedChanges.INSERTS_ONLY : emission;
        rows = OptionFilters.of(table, options, Sessions.zone(spark));
        maxFiles = options.number("maxFilesPerTrigger").orElse(DEFAULT_FILES_PER_TRIGGER);
        maxBytes = options.bytes("maxBytesPerTrigger").orElse(Long.MAX_VALUE);
        cutsByTime = options.flag("withEventTimeOrder");
        if (cutsByTime && table.layout().timeColumns().event() == null) {
            throw VarveException.of(
                    "VARVE_NO_EVENT_TIME",
                    "A stream of " + table.name() + " cannot take withEventTimeOrder: the table has no event time.",
                    "Leave the option out, or create the table with a time partition or an 'event-time-column'.");
        }
        options.requireSuitedTo(emission == EmittedChanges.EVERY_CHANGE ? OptionUse.CHANGES_STREAM : OptionUse.STREAM);
        if (maxFiles < 1 || maxBytes < 1) {
            throw VarveException.of(
                    "VARVE_INVALID_VALUE",
                    "maxFilesPerTrigger or maxBytesPerTrigger is less than 1, so a stream of " + table.name()
                            + " would read nothing.",
                    "Give a positive limit.");
        }
    }

    @Override
    public Offset initialOffset() {
        return new StreamOffset(null);
    }

    @Override
    public Offset deserializeOffset(String json) {
        StreamOffset offset = StreamOffset.parse(json);
        if (offset.progress()
                .filter(progress -> !progress.table().equals(table.version().uuid()))
                .isPresent()) {
            throw TableStore.replaced(table.store().paths().root());
        }
        return offset;
    }

    @Override
    public void prepareForTriggerAvailableNow() {
        lastVersion = table.refreshed().version().version();
    }

    @Override
    public ReadLimit getDefaultReadLimit() {
        return ReadLimit.maxFiles((int) Math.min(maxFiles, Integer.MAX_VALUE));
    }

    @Override
    public Offset latestOffset() {
        throw new UnsupportedOperationException("Spark passes the start to a source with rate limits");
    }

    @Override
    public Offset latestOffset(Offset start, ReadLimit limit) {
        long newest = Math.min(lastVersion, table.refreshed().version().version());
        Progress from = ((StreamOffset) start).progress().orElseGet(() -> begin(newest));
        BatchBudget budget =
                limit instanceof ReadAllAvailable ? BatchBudget.unlimited() : new BatchBudget(maxFiles, maxBytes);
        Place place = from.next();
        recent.headMap(place.version()).clear();
        recentByTime.headMap(place.version()).clear();
        while (place.version() <= newest) {
            CommitChanges commit = commit(place, false);
            if (commit.replacesRows()
                    && emission == EmittedChanges.EVERY_CHANGE
                    && place.version() != from.origin().version()) {
                throw CommitChanges.replaced(table, place.version());
            }
            place = advance(place, commit, budget);
            if (place.version() == commit.version()) {
                break;
            }
        }
        return new StreamOffset(new Progress(from.table(), from.origin(), place));
    }

    /** The offsets alone decide the rows, so a batch that runs again is the same whatever the options are by then. */
    @Override
    public InputPartition[] planInputPartitions(Offset start, Offset end) {
        Progress to = ((StreamOffset) end).progress().orElseThrow();
        List<InputPartition> tasks = new ArrayList<>();
        Place place = ((StreamOffset) start).progress().map(Progress::next).orElse(to.origin());
        for (; place.version() < to.next().version(); place = place.nextVersion()) {
            CommitChanges commit = commit(place, place.earliestFirst());
            tasks.addAll(
                    place.cut() == null
                            ? bySteps(commit, place.step(), commit.steps().size())
                            : byTime(commit, place, null));
        }
        if (to.next().begun() && !to.next().equals(place)) {
            CommitChanges commit = commit(place, to.next().earliestFirst());
            tasks.addAll(
                    to.next().cut() == null
                            ? bySteps(commit, place.step(), to.next().step())
                            : byTime(commit, place, to.next().cut()));
        }
        return tasks.toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return ReaderFactory.of(spark, table, columns);
    }

    @Override
    public void commit(Offset end) {}

    @Override
    public void stop() {}

    @Override
    public String toString() {
        return "Varve[" + table.name() + "]";
    }

    /** Takes as much of one commit as the budget allows. A commit that has been begun keeps its order and its cuts. */
    private Place advance(Place place, CommitChanges commit, BatchBudget budget) {
        boolean timed =
                !commit.appended().isEmpty() && table.layout().timeColumns().event() != null;
        if (timed && (cutsByTime || place.cut() != null)) {
            EventTimeBatches cuts = cuts(commit(place, place.earliestFirst()), place);
            if (cuts.takeRest(place.cut(), budget)) {
                return place.nextVersion();
            }
            return budget.isUnspent()
                    ? new Place(
                            place.version(),
                            place.step(),
                            place.whole(),
                            place.earliestFirst(),
                            cuts.next(place.cut(), budget))
                    : place;
        }
        // What came before a change that stops the stream is delivered first.
        if (!budget.isUnspent()
                && emission == EmittedChanges.APPENDS
                && commit.steps().stream().anyMatch(FragmentBeforeAndAfter::altersRows)) {
            return place;
        }
        boolean earliestFirst = place.begun() ? place.earliestFirst() : timed;
        List<FragmentBeforeAndAfter> steps = commit(place, earliestFirst).steps();
        int step = place.step();
        for (; step < steps.size() && budget.allows(1, (double) steps.get(step).bytes()); step++) {
            budget.spend(1, (double) steps.get(step).bytes());
        }
        if (step == steps.size()) {
            return place.nextVersion();
        }
        return step == place.step() ? place : new Place(place.version(), step, place.whole(), earliestFirst, null);
    }

    private List<InputPartition> bySteps(CommitChanges commit, int from, int to) {
        return ChangePartition.of(spark, table, commit, from, to, emission, rows);
    }

    private List<InputPartition> byTime(CommitChanges commit, Place from, @Nullable Long to) {
        EventTimeBatches cuts = cuts(commit, from);
        CommitChanges part = commit.appendingOnly(cuts.holding(from.cut(), to));
        return ChangePartition.of(
                spark, table, part, 0, part.steps().size(), emission, Filter.and(rows, cuts.rows(from.cut(), to)));
    }

    private EventTimeBatches cuts(CommitChanges commit, Place from) {
        return new EventTimeBatches(
                table.schema().field(requireNonNull(table.layout().timeColumns().event())),
                commit.appended().subList(from.step(), commit.appended().size()));
    }

    private CommitChanges commit(Place place, boolean earliestFirst) {
        CommitChanges byId = recent.computeIfAbsent(
                place.version(),
                version -> place.whole() ? CommitChanges.everything(table, version) : CommitChanges.at(table, version));
        return earliestFirst ? recentByTime.computeIfAbsent(place.version(), version -> byId.earliestFirst()) : byId;
    }

    private static List<Field> withMetadataColumns(List<Field> columns) {
        return Stream.concat(
                        columns.stream(), Arrays.stream(MetadataField.values()).map(MetadataField::field))
                .distinct()
                .toList();
    }

    private Progress begin(long newest) {
        Optional<String> starting = options.text("startingVersion");
        long version = starting.isEmpty()
                ? newest
                : starting.get().equalsIgnoreCase("latest")
                        ? newest + 1
                        : options.number("startingVersion").orElseThrow();
        if (version < 0 || version > newest + 1) {
            throw VarveException.of(
                    "VARVE_NO_SUCH_VERSION",
                    "Cannot start a stream of " + table.name() + " at version " + version + ".",
                    "Give a startingVersion from 0 to " + (newest + 1) + ", or latest.");
        }
        Place origin = Place.startOf(version, starting.isEmpty());
        return new Progress(table.version().uuid(), origin, origin);
    }
}
