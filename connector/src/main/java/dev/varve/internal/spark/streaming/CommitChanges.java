package dev.varve.internal.spark.streaming;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionHistory;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one version did to the rows of a ref.
 *
 * @param fragments the fragments that the version added, changed or removed, by ascending id. Checkpoints count
 *     fragments in this order, so it must be the same each time.
 * @param appended the same fragments if all of them are new; otherwise empty
 * @param replacesRows whether the version replaced a table that had rows. The current schema cannot read those rows.
 * @param dataRetention whether the version only deleted rows that were past {@code data-retention}
 */
public record CommitChanges(
        long version,
        long time,
        List<FragmentBeforeAndAfter> fragments,
        List<LiveFragment> appended,
        boolean replacesRows,
        boolean dataRetention) {
    private static final Comparator<LiveFragment> EARLIEST_FIRST = Comparator.comparingLong((LiveFragment live) -> {
                TimeRange times = live.placement().eventTime();
                return times == null ? Long.MIN_VALUE : times.min();
            })
            .thenComparingLong(live -> live.fragment().id());

    /**
     * The changes of some versions, in ascending order. Their version files and manifests are read side by side.
     *
     * @param history reads versions of the table, which may be later than the one that {@code table} has
     */
    static List<CommitChanges> of(TableState table, VersionHistory history, List<Long> versions) {
        Map<Long, TableVersion> read = new HashMap<>();
        try {
            history.read(versions.stream()
                            .flatMap(version -> version == 0 ? Stream.of(version) : Stream.of(version - 1, version))
                            .distinct()
                            .toList())
                    .forEach(version -> read.put(version.version(), version));
        } catch (VarveException e) {
            if (!ErrorKind.VERSION_EXPIRED.matches(e)) {
                throw e;
            }
            throw ErrorKind.VERSION_EXPIRED.error(
                    "Cannot read the changes of " + table.name() + " from version " + versions.get(0)
                            + " on: the versions before " + history.floor()
                            + " have expired, and finding a version's changes takes the version before it.",
                    "Start at version " + (history.floor() + 1)
                            + " or later, and give a stream a new checkpoint. To keep versions for longer, raise 'history-retention'.",
                    e);
        }
        return ParallelReads.map(
                versions, version -> between(table, read.get(version - 1), requireNonNull(read.get(version))));
    }

    /**
     * Compares the ref in this version with the ref in the version before. So a rollback or a fast-forward shows as one
     * commit that makes all of its changes.
     */
    private static CommitChanges between(TableState table, @Nullable TableVersion previous, TableVersion current) {
        long version = current.version();
        Optional<Snapshot> after = current.snapshot(table.ref());
        Optional<Snapshot> before = previous == null ? Optional.empty() : previous.snapshot(table.ref());
        requireReadable(table, current, hasRows(before) || hasRows(after));
        if (before.isEmpty()) {
            return appending(current, liveFragments(table, after));
        } else if (after.isEmpty()) {
            List<FragmentBeforeAndAfter> removals = liveFragments(table, before).stream()
                    .map(live -> new FragmentBeforeAndAfter(live.fragment(), null))
                    .toList();
            return new CommitChanges(version, current.committedAt(), removals, List.of(), false, false);
        }
        boolean same = after.get().id() == before.get().id()
                || (after.get().follows(before.get()) && !after.get().rowsChanged());
        List<FragmentDiff> differences =
                same ? List.of() : FragmentDiff.between(table.store(), before.get(), after.get(), ScanScope.ALL);
        if (differences.stream().allMatch(diff -> diff.before() == null)) {
            return appending(
                    current,
                    differences.stream()
                            .map(diff -> requireNonNull(diff.after()))
                            .toList());
        }
        List<FragmentBeforeAndAfter> fragments = differences.stream()
                .map(diff -> new FragmentBeforeAndAfter(
                        diff.before() == null ? null : diff.before().fragment(),
                        diff.after() == null ? null : diff.after().fragment()))
                .toList();
        return new CommitChanges(
                version,
                current.committedAt(),
                fragments,
                List.of(),
                before.get().generation() != after.get().generation(),
                after.get().follows(before.get())
                        && after.get().summary().note().dataRetention());
    }

    /** All the rows of a version, as if that version had inserted them. */
    public static CommitChanges everything(TableState table, long version) {
        TableVersion current = table.store().read(version);
        Optional<Snapshot> snapshot = current.snapshot(table.ref());
        requireReadable(table, current, hasRows(snapshot));
        return appending(current, liveFragments(table, snapshot));
    }

    /** This commit with its appended fragments ordered by their earliest event time. Checkpoints rely on this order. */
    CommitChanges earliestFirst() {
        return appendingOnly(appended.stream().sorted(EARLIEST_FIRST).toList());
    }

    /** This commit as if it had done nothing but append these fragments. */
    CommitChanges appendingOnly(List<LiveFragment> fragments) {
        return new CommitChanges(version, time, additions(fragments), fragments, false, false);
    }

    private static CommitChanges appending(TableVersion version, List<LiveFragment> fragments) {
        return new CommitChanges(
                version.version(), version.committedAt(), additions(fragments), fragments, false, false);
    }

    private static List<FragmentBeforeAndAfter> additions(List<LiveFragment> fragments) {
        return fragments.stream()
                .map(live -> new FragmentBeforeAndAfter(null, live.fragment()))
                .toList();
    }

    private static List<LiveFragment> liveFragments(TableState table, Optional<Snapshot> snapshot) {
        return snapshot.map(present -> FragmentListing.of(table.store(), present, ScanScope.ALL)
                        .fragments())
                .orElse(List.of());
    }

    private static boolean hasRows(Optional<Snapshot> snapshot) {
        return snapshot.filter(present -> present.summary().totalRows() > 0).isPresent();
    }

    /** Fails unless the rows of a version can be read with the schema that the reader started with. */
    private static void requireReadable(TableState table, TableVersion version, boolean hasRows) {
        if (!version.uuid().equals(table.version().uuid())) {
            throw TableStore.replaced(table.store().paths().root());
        }
        if (version.generation() > table.version().generation()) {
            throw VarveException.of(
                    "VARVE_SCHEMA_CHANGED",
                    "Version " + version.version() + " replaced " + table.name() + " or changed its time columns.",
                    "Restart the stream. If the table was replaced, give it a new checkpoint.");
        }
        if (version.generation() < table.version().generation() && hasRows) {
            throw replaced(table, version.version());
        }
        if (version.version() > table.version().version()
                && !stillReadable(table.schema().fields(), version.structure().schema())) {
            throw VarveException.of(
                    "VARVE_SCHEMA_CHANGED",
                    "Version " + version.version() + " of " + table.name()
                            + " dropped or widened a column that this stream reads.",
                    "Restart the stream from its checkpoint; it will go on with the new columns.");
        }
    }

    static VarveException replaced(TableState table, long version) {
        return VarveException.of(
                "VARVE_SCHEMA_CHANGED",
                "Cannot follow " + table.name() + " through version " + version
                        + ": the table was replaced, or given other time columns, at version "
                        + table.version().generation() + ".",
                "Start there or later: give a stream a new checkpoint, and a batch read a later startingVersion.");
    }

    private static boolean stillReadable(List<Field> fields, Schema later) {
        return fields.stream()
                .allMatch(field -> later.find(field.id())
                        .filter(now -> now.type().isNested()
                                ? stillReadable(field.type().children(), later)
                                : SparkTypes.stored(now.type()).equals(SparkTypes.stored(field.type())))
                        .filter(now -> now.required() || !field.required())
                        .isPresent());
    }
}
