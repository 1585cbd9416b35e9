package dev.varve.internal.commit;

import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.metadata.SnapshotSummary.ChangedRows;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.EmptyAndRemovalEntries;
import dev.varve.internal.metadata.manifests.EntryStats;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.table.FragmentLookup;
import dev.varve.internal.table.ImportedSources;
import dev.varve.internal.table.RefErrors;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects what an operation does to the fragments of a branch, and turns it into the branch's next snapshot. */
public final class SnapshotBuilder {
    private final VersionBuilder next;
    private final String branch;
    private final List<ManifestFile> manifests;
    private final Map<String, Long> transactions;
    private final ManifestRewrite rewrite;
    private final List<EntryWithStats> entries = new ArrayList<>();
    private final EmptyAndRemovalEntries emptyAndRemovalEntries = new EmptyAndRemovalEntries();
    private final Set<Integer> changedFields = new TreeSet<>();
    private final Map<Long, ManifestFile> manifestByFragment = new HashMap<>();
    private final List<String> newFiles = new ArrayList<>();
    private long totalRows;
    private long totalFragments;
    private long addedRows;
    private long removedRows;
    private long movedRows;
    private boolean rowsChanged;
    private boolean changesStoredRows;

    private SnapshotBuilder(
            VersionBuilder next, String branch, @Nullable Snapshot content, Map<String, Long> transactions) {
        next.checkWritable();
        this.next = next;
        this.branch = branch;
        this.transactions = new HashMap<>(transactions);
        manifests = content == null ? List.of() : next.store().manifests(content);
        totalRows = content == null ? 0 : content.summary().totalRows();
        totalFragments = content == null ? 0 : content.summary().totalFragments();
        rewrite = new ManifestRewrite(next, manifests);
    }

    /** Starts from the rows that the commit's branch has now. */
    public static SnapshotBuilder ofBranch(VersionBuilder next) {
        String branch = next.context().ref();
        Snapshot current = next.branch(branch);
        if (!next.head().fits(current)) {
            throw RefErrors.outdated(next.store(), branch);
        }
        return new SnapshotBuilder(next, branch, current, current.transactions());
    }

    /** Starts from an empty main branch. The rows of {@code previous} count as removed. */
    public static SnapshotBuilder ofEmptyMain(VersionBuilder next, @Nullable Snapshot previous) {
        SnapshotBuilder builder = new SnapshotBuilder(
                next, TableVersion.MAIN, null, previous == null ? Map.of() : previous.transactions());
        builder.transactions.remove(ImportedSources.TRANSACTION);
        builder.removedRows = previous == null ? 0 : previous.summary().totalRows();
        builder.rowsChanged = builder.removedRows > 0;
        builder.changesStoredRows = builder.rowsChanged;
        return builder;
    }

    public ManifestRewrite manifests() {
        return rewrite;
    }

    /** Finds the current state of each target, by id. It fails with a conflict if another commit removed one. */
    public Map<Long, FragmentWithChanges> lookUp(Stream<LiveFragment> targets) {
        NavigableMap<Long, FragmentPlacement> wanted = new TreeMap<>();
        targets.forEach(target -> wanted.put(target.fragment().id(), target.placement()));
        FragmentLookup found = FragmentLookup.of(next.store(), manifests, wanted);
        for (long id : wanted.keySet()) {
            if (!found.fragments().containsKey(id)) {
                throw ConflictErrors.because(next.store(), "another commit removed or compacted fragment " + id);
            }
        }
        manifestByFragment.putAll(found.manifestByFragment());
        return found.fragments();
    }

    public void add(List<NewFragment> fragments, Stamp stamp) {
        fragments.forEach(fragment ->
                add(new EntryWithStats(FragmentEntry.added(fragment, stamp), EntryStats.of(fragment.stats()))));
    }

    /** Adds the entry of a new fragment, unless it has no live row. */
    public void add(EntryWithStats added) {
        checkPlacement(added.entry().placement());
        Fragment fragment = ((FragmentEntry) added.entry()).fragment();
        if (fragment.liveRows() != 0) {
            entries.add(added);
            registerNewFiles(fragment.files());
            addedRows += fragment.liveRows();
            totalRows += fragment.liveRows();
            totalFragments++;
            rowsChanged = true;
        }
    }

    /**
     * Applies a statement's changes and removals. A fragment with no row left is removed, also if other commits deleted
     * some of its rows meanwhile.
     */
    public void change(List<RowChange> changes, List<LiveFragment> removed, Stamp stamp) {
        Map<Long, FragmentWithChanges> current =
                lookUp(Stream.concat(changes.stream().map(RowChange::target), removed.stream()));
        Set<Long> removedIds =
                removed.stream().map(target -> target.fragment().id()).collect(Collectors.toCollection(TreeSet::new));
        Map<Long, Long> deleted = changes.stream()
                .map(RowChange::change)
                .collect(Collectors.toMap(
                        FragmentChange::fragmentId, change -> change.files().deletedRows(), Long::sum));
        deleted.forEach((id, rows) -> {
            long live = Objects.requireNonNull(current.get(id)).fragment().liveRows();
            if (rows > live) {
                throw new IllegalArgumentException(
                        "it deletes " + rows + " rows of fragment " + id + ", which has " + live);
            } else if (rows == live) {
                removedIds.add(id);
            }
        });
        for (RowChange each : changes) {
            FragmentChange change = each.change();
            movedRows += each.moved().getLongCardinality();
            if (!removedIds.contains(change.fragmentId()) && !change.files().isEmpty()) {
                FragmentPlacement placement =
                        Objects.requireNonNull(current.get(change.fragmentId())).placement();
                ManifestEntry entry = new ChangeEntry(
                        ManifestEntry.Status.ADDED, placement, change.fragmentId(), change.files(), stamp);
                entries.add(new EntryWithStats(entry, EntryStats.of(change.stats())));
                change.files().valueFiles().forEach(file -> changedFields.addAll(file.fields()));
                registerNewFiles(change.files());
                countRemovedRows(change.files().deletedRows());
            }
        }
        for (long id : removedIds) {
            FragmentWithChanges fragment = Objects.requireNonNull(current.get(id));
            remove(fragment);
            recordRemoval(fragment, stamp);
        }
    }

    /** Removes a fragment and its changes. The fragment must come from {@link #lookUp}. */
    public void remove(FragmentWithChanges fragment) {
        replace(fragment, List.of());
        totalFragments--;
        countRemovedRows(fragment.fragment().liveRows());
    }

    /** Replaces the entry of a fragment with other entries. The fragment must come from {@link #lookUp}. */
    public void replace(FragmentWithChanges fragment, List<EntryWithStats> replacement) {
        long id = fragment.fragment().id();
        rewrite.replace(Objects.requireNonNull(manifestByFragment.get(id)), id, replacement);
    }

    /** Registers new files of a fragment, so that the commit announces their features and checks that no orphan removal deletes them. */
    public void registerNewFiles(FragmentFiles files) {
        next.announceFeaturesOf(files);
        files.all().stream().filter(file -> !file.imported()).forEach(file -> newFiles.add(file.path()));
    }

    /** Makes a ledger file the branch's record of imports. */
    public void recordImports(long ledgerId) {
        transactions.put(ImportedSources.TRANSACTION, ledgerId);
    }

    /** Adds a removal entry for a removed fragment, so that its partition still records when its rows last changed. */
    public void recordRemoval(FragmentWithChanges removed, Stamp stamp) {
        addEntryWithoutFiles(
                new RemovalEntry(removed.placement(), 1, removed.fragment().liveRows(), stamp));
    }

    /** Adds a removal entry or an empty entry. */
    public void addEntryWithoutFiles(ManifestEntry.WithoutFiles entry) {
        checkPlacement(entry.placement());
        emptyAndRemovalEntries.add(entry);
    }

    /** Builds the snapshot of a statement that only adds and removes rows. */
    public void finishWrite(OperationKind operation) {
        finishWrite(operation, counts(0));
    }

    /** The counts of a statement that has updated this many rows, and has otherwise added and removed what this builder saw. */
    public RowCounts counts(long updated) {
        return new RowCounts(addedRows - movedRows, updated, removedRows - movedRows);
    }

    public void finishWrite(OperationKind operation, RowCounts counts) {
        if (changesStoredRows) {
            next.checkRowsMayChange("remove or change rows of");
        }
        next.announceFeaturesOfNewFiles();
        CommitContext context = next.context();
        if (context.txnAppId() != null) {
            transactions.put(context.txnAppId(), context.txnVersion());
        }
        finish(operation, counts, rowsChanged);
    }

    /** Builds the snapshot of a maintenance operation, which must leave the branch with the same rows. */
    public void finishMaintenance(OperationKind operation) {
        if (addedRows != removedRows) {
            throw new IllegalArgumentException("it replaces " + removedRows + " rows by " + addedRows);
        }
        finish(operation, RowCounts.NONE, false);
    }

    private void finish(OperationKind operation, RowCounts counts, boolean changed) {
        next.checkNewFiles(newFiles);
        emptyAndRemovalEntries.entries().forEach(entry -> entries.add(EntryWithStats.withoutStats(entry)));
        List<ManifestFile> listed = rewrite.run();
        next.staged().writeManifests(entries).forEach(draft -> listed.add(next.list(draft)));
        FileRef list = null;
        if (!listed.isEmpty()) {
            list = listed.equals(manifests)
                    ? next.branch(branch).manifestList()
                    : next.staged().writeList(listed);
        }
        SnapshotSummary summary = new SnapshotSummary(
                next.context().applicationId(),
                new ChangedRows(counts.inserted(), counts.updated(), counts.deleted(), movedRows),
                totalRows,
                totalFragments,
                List.copyOf(changedFields),
                next.readUntouchedRows(),
                next.context().note());
        next.advance(branch, operation, changed, list, summary, transactions);
    }

    private void countRemovedRows(long rows) {
        removedRows += rows;
        totalRows -= rows;
        changesStoredRows = true;
        rowsChanged = true;
    }

    private void checkPlacement(FragmentPlacement placement) {
        if (next.definition().structure().specs().stream()
                .noneMatch(spec -> spec.id() == placement.specId()
                        && spec.fields().size() == placement.partition().size())) {
            throw new IllegalArgumentException(
                    "the partition " + placement.partition() + " does not fit spec " + placement.specId());
        }
    }
}
