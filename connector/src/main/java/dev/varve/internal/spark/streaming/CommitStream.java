package dev.varve.internal.spark.streaming;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.catalyst.SparkVersions;
import dev.varve.internal.spark.readers.ReaderFactory;
import dev.varve.internal.spark.selection.OptionFilters;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.spark.streaming.StreamOffset.Place;
import dev.varve.internal.spark.streaming.StreamOffset.Progress;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionHistory;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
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
 * Reads a table as a stream. It delivers the table's current rows and then the changes of each later commit. With
 * {@code startingVersion}, it delivers only the changes from that version on.
 *
 * <p>{@link #latestOffset(Offset, ReadLimit)} applies the rate limits to choose where a batch ends. A batch may end
 * inside a version. If that version only adds fragments, they are delivered in order of their earliest event time, so
 * that a watermark drops fewer rows. With {@code withEventTimeOrder}, {@link EventTimeBatches} divides the rows
 * themselves by time. Any other version is delivered in order of fragment id, which puts the deletes of an overwrite
 * before its inserts.
 */
public final class CommitStream implements MicroBatchStream, SupportsTriggerAvailableNow {
    private static final int DEFAULT_FILES_PER_TRIGGER = 1000;
    /**
     * If a stream uses any metadata column, Spark 4.0 and 4.1 expect all of them after the table's columns, but do not
     * tell the source. Spark ignores extra columns, so on those versions the stream always delivers the metadata columns.
     */
    private static final boolean ALWAYS_READ_METADATA_COLUMNS =
            SparkVersions.isAtLeast("4.0") && !SparkVersions.isAtLeast("4.2");

    private final SparkSession spark;
    private final TableState table;
    private final Options options;
    private final List<Field> columns;
    private final EmittedChanges emitted;
    private final Filter rowFilter;
    private final long maxFiles;
    private final long maxBytes;
    private final boolean cutsByTime;
    /** Caches the commits of the current batch by version, so that their manifests are compared only once. */
    private final NavigableMap<Long, CommitChanges> commitsById = new TreeMap<>();

    /** The same commits, with their fragments in order of earliest event time. */
    private final NavigableMap<Long, CommitChanges> commitsByTime = new TreeMap<>();

    /** The newest version that this stream has seen. */
    private TableVersion head;

    /** Versions up to this one are read one by one, because reading them together has failed. */
    private long failedUpTo = -1;

    /** The version at which {@code Trigger.AvailableNow} stops. */
    private long lastVersion = Long.MAX_VALUE;

    public CommitStream(
            SparkSession spark, TableState table, Options options, List<Field> columns, EmittedChanges emitted) {
        this.spark = spark;
        this.table = table;
        head = table.version();
        this.options = options;
        this.columns = ALWAYS_READ_METADATA_COLUMNS ? withMetadataColumns(columns) : columns;
        this.emitted = options.flag("insertsOnly") ? EmittedChanges.INSERTS_ONLY : emitted;
        rowFilter = OptionFilters.of(table, options, Sessions.zone(spark));
        maxFiles = options.number("maxFilesPerTrigger").orElse(DEFAULT_FILES_PER_TRIGGER);
        maxBytes = options.bytes("maxBytesPerTrigger").orElse(Long.MAX_VALUE);
        cutsByTime = options.flag("withEventTimeOrder");
        if (cutsByTime && table.structure().timeColumns().event() == null) {
            throw VarveException.of(
                    "VARVE_NO_EVENT_TIME",
                    "A stream of " + table.name() + " cannot take withEventTimeOrder: the table has no event time.",
                    "Leave the option out, or create the table with a time partition or an 'event-time-column'.");
        }
        options.requireSuitedTo(emitted == EmittedChanges.EVERY_CHANGE ? OptionUse.CHANGES_STREAM : OptionUse.STREAM);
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
        head = table.refreshed().version();
        lastVersion = head.version();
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
        head = table.refreshedAtAGlance().version();
        long newest = Math.min(lastVersion, head.version());
        Progress from = ((StreamOffset) start).progress().orElseGet(() -> initialProgress(newest));
        MicroBatchLimits budget = limit instanceof ReadAllAvailable
                ? MicroBatchLimits.unlimited()
                : new MicroBatchLimits(maxFiles, maxBytes);
        Place place = from.next();
        commitsById.headMap(place.version()).clear();
        commitsByTime.headMap(place.version()).clear();
        while (place.version() <= newest) {
            CommitChanges commit = changesAt(place, false);
            if (commit.replacesRows()
                    && emitted == EmittedChanges.EVERY_CHANGE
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

    /**
     * Only the two offsets decide where a batch starts and ends. A batch that runs again after a restart therefore has
     * the same rows, even if the rate limits or {@code withEventTimeOrder} have changed.
     */
    @Override
    public InputPartition[] planInputPartitions(Offset start, Offset end) {
        Progress to = ((StreamOffset) end).progress().orElseThrow();
        List<FragmentChanges> changes = new ArrayList<>();
        Place place = ((StreamOffset) start).progress().map(Progress::next).orElse(to.origin());
        for (; place.version() < to.next().version(); place = place.nextVersion()) {
            CommitChanges commit = changesAt(place, place.earliestFirst());
            changes.addAll(
                    place.cut() == null
                            ? changesOfFragments(
                                    commit, place.step(), commit.fragments().size())
                            : changesOfTimes(commit, place, null));
        }
        if (to.next().begun() && !to.next().equals(place)) {
            CommitChanges commit = changesAt(place, to.next().earliestFirst());
            changes.addAll(
                    to.next().cut() == null
                            ? changesOfFragments(commit, place.step(), to.next().step())
                            : changesOfTimes(commit, place, to.next().cut()));
        }
        return ChangePartition.pack(spark, changes);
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

    /**
     * Adds as much of one commit to the batch as the budget allows, and returns the place after it. A commit that is
     * partly read continues in the order in which it was started, and by event time if it was cut by event time.
     * Otherwise rows would be skipped or delivered twice.
     */
    private Place advance(Place place, CommitChanges commit, MicroBatchLimits budget) {
        boolean appendsWithEventTime =
                !commit.appended().isEmpty() && table.structure().timeColumns().event() != null;
        if (appendsWithEventTime && (cutsByTime || place.cut() != null)) {
            EventTimeBatches batches = eventTimeBatches(changesAt(place, place.earliestFirst()), place);
            if (batches.tryTakeRest(place.cut(), budget)) {
                return place.nextVersion();
            }
            return budget.isUnspent()
                    ? new Place(
                            place.version(),
                            place.step(),
                            place.whole(),
                            place.earliestFirst(),
                            batches.nextCut(place.cut(), budget))
                    : place;
        }
        // This commit may fail the stream with an update or a delete. End the batch here, so that the rows of the
        // earlier commits are delivered first.
        if (!budget.isUnspent()
                && emitted == EmittedChanges.APPENDS
                && commit.fragments().stream().anyMatch(FragmentBeforeAndAfter::altersRows)) {
            return place;
        }
        boolean earliestFirst = place.begun() ? place.earliestFirst() : appendsWithEventTime;
        List<FragmentBeforeAndAfter> fragments = changesAt(place, earliestFirst).fragments();
        int step = place.step();
        for (;
                step < fragments.size()
                        && budget.allows(1, (double) fragments.get(step).bytes());
                step++) {
            budget.spend(1, (double) fragments.get(step).bytes());
        }
        if (step >= fragments.size()) {
            return place.nextVersion();
        }
        return step == place.step() ? place : new Place(place.version(), step, place.whole(), earliestFirst, null);
    }

    private List<FragmentChanges> changesOfFragments(CommitChanges commit, int from, int to) {
        return from >= to
                ? List.of()
                : FragmentChanges.of(spark, table, commit, commit.fragments().subList(from, to), emitted, rowFilter);
    }

    private List<FragmentChanges> changesOfTimes(CommitChanges commit, Place from, @Nullable Long to) {
        EventTimeBatches batches = eventTimeBatches(commit, from);
        CommitChanges part = commit.appendingOnly(batches.fragmentsBetween(from.cut(), to));
        return FragmentChanges.of(
                spark,
                table,
                part,
                part.fragments(),
                emitted,
                Filter.and(rowFilter, batches.rowsBetween(from.cut(), to)));
    }

    private EventTimeBatches eventTimeBatches(CommitChanges commit, Place from) {
        return new EventTimeBatches(
                table.schema()
                        .field(requireNonNull(table.structure().timeColumns().event())),
                commit.appended().subList(from.step(), commit.appended().size()));
    }

    private CommitChanges changesAt(Place place, boolean earliestFirst) {
        if (!commitsById.containsKey(place.version())) {
            (place.whole() ? List.of(CommitChanges.everything(table, place.version())) : changesFrom(place.version()))
                    .forEach(commit -> commitsById.putIfAbsent(
                            commit.version(),
                            commit.dataRetention() && emitted == EmittedChanges.APPENDS
                                    ? commit.appendingOnly(List.of())
                                    : commit));
        }
        CommitChanges byId = requireNonNull(commitsById.get(place.version()));
        return earliestFirst ? commitsByTime.computeIfAbsent(place.version(), version -> byId.earliestFirst()) : byId;
    }

    /**
     * The changes of a version, and of some later ones, which a stream that is behind will need next. If a later one
     * cannot be read, its failure is left until the stream gets there.
     */
    private List<CommitChanges> changesFrom(long version) {
        VersionHistory history = table.store().history(head);
        long last = Math.min(Math.min(lastVersion, head.version()), version + ParallelReads.AT_ONCE - 1);
        if (last > version && version > failedUpTo) {
            try {
                return CommitChanges.of(
                        table,
                        history,
                        LongStream.rangeClosed(version, last).boxed().toList());
            } catch (VarveException e) {
                failedUpTo = last;
            }
        }
        return CommitChanges.of(table, history, List.of(version));
    }

    private static List<Field> withMetadataColumns(List<Field> columns) {
        return Stream.concat(
                        columns.stream(), Arrays.stream(MetadataField.values()).map(MetadataField::field))
                .distinct()
                .toList();
    }

    private Progress initialProgress(long newest) {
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
