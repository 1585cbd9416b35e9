package dev.varve.internal.maintenance.verify;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.maintenance.ReachableFiles;
import dev.varve.internal.maintenance.TableFault;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.ParallelReads;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Checks everything that can be checked without reading rows. It reads every kept version, manifest list and manifest,
 * and checks that each file that they name exists and has its recorded size.
 */
public final class MetadataAudit {
    /**
     * The result of the checks.
     *
     * @param snapshots for each snapshot id, the claims that must still be compared with the rows
     */
    public record Result(List<TableFault> faults, Map<Long, List<FragmentClaims>> snapshots) {}

    private record SnapshotToCheck(Snapshot snapshot, TableStructure structure) {}

    private final TableStore store;
    private final FolderListing files;
    private final List<TableFault> faults = new ArrayList<>();
    private final Map<Long, SnapshotToCheck> snapshotsToCheck = new TreeMap<>();
    private @Nullable TableVersion previous;

    private MetadataAudit(TableStore store) {
        this.store = store;
        files = new FolderListing(store);
    }

    /**
     * Checks the versions from {@code floor} on.
     *
     * @param allSnapshots whether to check the totals and collect the claims of every kept snapshot, or only of those
     *     that refs and exports point to now
     */
    public static Result run(TableStore store, long floor, boolean allSnapshots) {
        return new MetadataAudit(store).check(floor, allSnapshots);
    }

    private Result check(long floor, boolean allSnapshots) {
        NavigableSet<Long> versions =
                new TreeSet<>(files.versions().tailMap(floor, true).keySet());
        try {
            versions.addAll(ReachableFiles.range(floor, store.latest().version()));
        } catch (VarveException e) {
            if (!TableFault.isDamage(e)) {
                throw e;
            } else if (versions.isEmpty() || ErrorKind.MISSING_FILE.matches(e)) {
                return new Result(List.of(TableFault.ofFile(null, null, e)), Map.of());
            }
        }
        // Readers stop at a missing version and never see the later ones, so a gap is a fault. Adding the successor of
        // each version reports the first missing version of each gap, however long the gap is.
        versions.addAll(versions.headSet(versions.last()).stream()
                .map(version -> version + 1)
                .toList());
        ReachableFiles reachable = new ReachableFiles(
                store, versions, (path, damage) -> faults.add(TableFault.ofFile(path, null, damage)), version -> {
                    checkAgainstPrevious(version);
                    if (!allSnapshots) {
                        snapshotsToCheck.clear();
                    }
                    Stream.concat(
                                    version.exports().values().stream().map(pin -> new Ref(Ref.Kind.TAG, pin)),
                                    version.refs().values().stream())
                            .forEach(ref -> snapshotsToCheck.put(
                                    ref.snapshot().id(), new SnapshotToCheck(ref.snapshot(), version.structure(ref))));
                });
        Map<Long, List<FragmentClaims>> claims = new TreeMap<>();
        TableVersion newest = previous;
        if (newest != null) {
            checkFiles(reachable, newest);
            snapshotsToCheck.forEach((id, toCheck) ->
                    claims.put(id, checkSnapshot(toCheck, newest.definition().counters())));
        }
        return new Result(TableFault.distinct(faults.stream()), claims);
    }

    private void checkAgainstPrevious(TableVersion version) {
        TableVersion before = previous;
        previous = version;
        if (before == null) {
            return;
        }
        String path = TablePaths.versionFile(version.version());
        IdCounters earlier = before.definition().counters();
        IdCounters later = version.definition().counters();
        String than = " version " + before.version() + ".";
        expect(
                version.uuid().equals(before.uuid()),
                TableFault.Kind.HISTORY,
                path,
                null,
                "It belongs to another table than" + than);
        expect(
                version.committedAt() > before.committedAt(),
                TableFault.Kind.HISTORY,
                path,
                null,
                "It was not committed after" + than);
        expect(
                later.lastFieldId() >= earlier.lastFieldId()
                        && later.lastPartitionFieldId() >= earlier.lastPartitionFieldId()
                        && later.nextFragmentId() >= earlier.nextFragmentId()
                        && later.nextRowId() >= earlier.nextRowId(),
                TableFault.Kind.HISTORY,
                path,
                null,
                "It has a lower counter of ids than" + than);
    }

    private void checkFiles(ReachableFiles reachable, TableVersion newest) {
        Map<String, Long> sizes = files.list(TablePaths.DATA).stream()
                .collect(Collectors.toMap(FolderListing.Stored::path, FolderListing.Stored::size, Math::max));
        Map<FragmentFiles.Listed, Long> sizesToCheck = new LinkedHashMap<>();
        Map<String, Long> owners = new HashMap<>();
        reachable.forEachManifest(manifest -> true, (manifest, entries) -> {
            checkManifest(manifest, entries, newest);
            EntryWithStats.withFiles(entries)
                    .forEach(entry -> entry.files().all().forEach(file -> {
                        Long fragment = entry.fragmentId();
                        Long owner = file.imported() ? fragment : owners.computeIfAbsent(file.path(), path -> fragment);
                        if (!owner.equals(fragment)) {
                            faults.add(new TableFault(
                                    TableFault.Kind.MANIFEST,
                                    file.path(),
                                    fragment,
                                    "Fragment " + owner + " has this file too."));
                        } else if (file.imported() || !Objects.equals(sizes.get(file.path()), file.size())) {
                            sizesToCheck.put(file, fragment);
                        }
                    }));
        });
        ParallelReads.forEach(
                List.copyOf(sizesToCheck.entrySet()),
                each -> checkSize(each.getKey(), each.getValue()),
                (each, fault) -> fault.ifPresent(faults::add));
    }

    private Optional<TableFault> checkSize(FragmentFiles.Listed file, long fragment) {
        try {
            Path path = file.imported() ? new Path(file.path()) : store.paths().resolve(file.path());
            long size = files.size(path).orElseThrow(() -> FileErrors.missing(path.toString()));
            return size == file.size()
                    ? Optional.empty()
                    : Optional.of(new TableFault(
                            TableFault.Kind.FILE_SIZE,
                            file.path(),
                            fragment,
                            "It has " + size + " bytes, but the table records " + file.size() + "."));
        } catch (VarveException e) {
            if (!TableFault.isDamage(e)) {
                throw e;
            }
            return Optional.of(TableFault.ofFile(file.path(), fragment, e));
        }
    }

    private void checkManifest(ManifestFile manifest, List<EntryWithStats> entries, TableVersion newest) {
        String path = manifest.file().path();
        List<ManifestBounds.PartitionSummary> summaries = manifest.bounds().partitions();
        expect(
                newest.structure().specs().stream()
                        .anyMatch(spec -> spec.id() == manifest.bounds().specId()
                                && spec.fields().size() == summaries.size()),
                TableFault.Kind.MANIFEST,
                path,
                null,
                "The table has no partition spec that fits it.");
        for (EntryWithStats each : entries) {
            ManifestEntry entry = each.entry();
            Long fragment = entry instanceof ManifestEntry.WithFiles withFiles ? withFiles.fragmentId() : null;
            expect(
                    IntStream.range(0, summaries.size())
                            .allMatch(i -> covers(
                                    summaries.get(i),
                                    entry.placement().partition().get(i))),
                    TableFault.Kind.MANIFEST,
                    path,
                    fragment,
                    "An entry's partition lies outside the bounds in the manifest list.");
            expect(
                    entry.contentVersion() >= manifest.minSequenceNumber()
                            && entry.contentVersion() <= manifest.sequenceNumber()
                            && (!(entry instanceof ManifestEntry.WithFiles withFiles)
                                    || withFiles
                                            .files()
                                            .valueFiles()
                                            .allMatch(file -> file.dataVersion() >= 0
                                                    && file.dataVersion() <= manifest.sequenceNumber())),
                    TableFault.Kind.MANIFEST,
                    path,
                    fragment,
                    "An entry has a version outside those of its manifest.");
            expect(
                    fragment == null
                            || fragment < newest.definition().counters().nextFragmentId(),
                    TableFault.Kind.MANIFEST,
                    path,
                    fragment,
                    "The table has not given out this fragment id.");
        }
        try {
            // Parsing a field's statistics for one entry parses them for all entries, so the first entry is enough.
            entries.stream()
                    .limit(1)
                    .map(EntryWithStats::stats)
                    .forEach(stats -> stats.fieldIds().forEach(stats::get));
        } catch (VarveException e) {
            faults.add(TableFault.ofFile(path, null, e));
        }
    }

    /**
     * Checks a snapshot's totals, and returns the claims of its fragments. If a damaged file prevents listing them,
     * that file is reported and there are no claims.
     */
    private List<FragmentClaims> checkSnapshot(SnapshotToCheck toCheck, IdCounters counters) {
        Snapshot snapshot = toCheck.snapshot;
        try {
            List<LiveFragment> fragments =
                    FragmentListing.of(store, snapshot, ScanScope.ALL).fragments();
            long rows = fragments.stream()
                    .mapToLong(live -> live.fragment().liveRows())
                    .sum();
            SnapshotSummary summary = snapshot.summary();
            expect(
                    rows == summary.totalRows() && fragments.size() == summary.totalFragments(),
                    TableFault.Kind.TOTALS,
                    null,
                    null,
                    "Snapshot " + snapshot.id() + " records " + summary.totalRows() + " rows in "
                            + summary.totalFragments() + " fragments, but its manifests list " + rows + " in "
                            + fragments.size() + ".");
            checkChanges(snapshot, fragments);
            Set<Integer> specs =
                    toCheck.structure.specs().stream().map(PartitionSpec::id).collect(Collectors.toSet());
            return fragments.stream()
                    .filter(live -> specs.contains(live.placement().specId()))
                    .map(live -> FragmentClaims.of(live, toCheck.structure, counters.nextRowId()))
                    .toList();
        } catch (VarveException e) {
            if (!TableFault.isDamage(e)) {
                throw e;
            } else if (faults.stream().noneMatch(fault -> fault.detail().equals(e.getMessage()))) {
                faults.add(TableFault.ofFile(null, null, e));
            }
            return List.of();
        }
    }

    /**
     * Checks that each change entry has the same placement as its fragment. Scans prune a change by its own placement,
     * so with a different one they could read the fragment and miss the change.
     */
    private void checkChanges(Snapshot snapshot, List<LiveFragment> fragments) {
        Map<Long, FragmentPlacement> placements = fragments.stream()
                .collect(Collectors.toMap(live -> live.fragment().id(), LiveFragment::placement));
        for (ManifestFile manifest : store.manifests(snapshot)) {
            if (manifest.content() == ManifestFile.Content.CHANGES) {
                EntryWithStats.withFiles(store.entries(manifest))
                        .forEach(change -> expect(
                                change.placement().equals(placements.get(change.fragmentId())),
                                TableFault.Kind.MANIFEST,
                                manifest.file().path(),
                                change.fragmentId(),
                                "A change is to a fragment that is absent or lies elsewhere."));
            }
        }
    }

    private static boolean covers(ManifestBounds.PartitionSummary summary, Value value) {
        if (value.isNull()) {
            return summary.containsNull();
        } else if (value instanceof Value.Real real && Double.isNaN(real.value())) {
            return summary.containsNan();
        }
        return summary.lower() != null
                && summary.upper() != null
                && summary.lower().compareTo(value) <= 0
                && value.compareTo(summary.upper()) <= 0;
    }

    private void expect(
            boolean holds, TableFault.Kind kind, @Nullable String path, @Nullable Long fragment, String detail) {
        if (!holds) {
            faults.add(new TableFault(kind, path, fragment, detail));
        }
    }
}
