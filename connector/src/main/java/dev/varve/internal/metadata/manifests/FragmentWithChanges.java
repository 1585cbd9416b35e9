package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.manifests.ManifestEntry.ChangeEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A fragment's entry with the changes that were committed after it was written. */
public final class FragmentWithChanges implements LiveFragment {
    private final FragmentEntry base;
    private final EntryStats baseStats;
    private final List<ChangeWithStats> changes;
    private final Fragment fragment;

    /** Attaches {@code changes}, in any order, to the entry of their fragment. */
    public FragmentWithChanges(FragmentEntry base, EntryStats baseStats, List<ChangeWithStats> changes) {
        this.base = base;
        this.baseStats = baseStats;
        Fragment stored = base.fragment();
        if (changes.isEmpty()) {
            this.changes = List.of();
            this.fragment = stored;
            return;
        }
        this.changes = changes.stream()
                .sorted(Comparator.comparingLong(change -> change.entry().contentVersion()))
                .toList();
        List<FragmentFiles> parts = Stream.concat(
                        Stream.of(base.files()),
                        this.changes.stream().map(change -> change.entry().files()))
                .toList();
        FragmentFiles files = new FragmentFiles(
                parts.stream().flatMap(part -> part.data().stream()).toList(),
                parts.stream().flatMap(part -> part.overlays().stream()).toList(),
                parts.stream().flatMap(part -> part.deletions().stream()).toList());
        this.fragment = new Fragment(stored.id(), stored.rows(), files, stored.lineage());
    }

    /**
     * Builds the entry of a new fragment that already has changes, whose files state their data versions. The fragment's
     * own file gets a lower one, so that the changes take precedence.
     */
    public static EntryWithStats added(NewFragment added, List<FragmentChange> changes, Stamp stamp, Schema schema) {
        FragmentEntry plain = FragmentEntry.added(added, stamp);
        if (changes.isEmpty()) {
            return new EntryWithStats(plain, EntryStats.of(added.stats()));
        }

        FragmentWithChanges changed = new FragmentWithChanges(
                plain,
                EntryStats.of(added.stats()),
                changes.stream()
                        .map(change -> new ChangeWithStats(
                                new ChangeEntry(
                                        ManifestEntry.Status.ADDED,
                                        added.placement(),
                                        change.fragmentId(),
                                        change.files(),
                                        stamp),
                                EntryStats.of(change.stats())))
                        .toList());
        FragmentFiles all = changed.fragment.files();
        List<Overlay> oldestFirst = all.overlays().stream()
                .sorted(Comparator.comparingLong(overlay -> overlay.file().dataVersion()))
                .toList();
        FragmentFiles files = new FragmentFiles(all.data(), oldestFirst, all.deletions())
                .inheriting(
                        oldestFirst.isEmpty()
                                ? DataFile.INHERITED
                                : oldestFirst.get(0).file().dataVersion() - 1);
        return new EntryWithStats(
                new FragmentEntry(
                        ManifestEntry.Status.ADDED,
                        added.placement(),
                        added.arrivesAtCommit(),
                        plain.fragment().with(files),
                        changed.certificate().orElse(null),
                        stamp),
                changed.toSingleEntry(schema).stats());
    }

    @Override
    public Fragment fragment() {
        return fragment;
    }

    @Override
    public FragmentPlacement placement() {
        return base.placement();
    }

    @Override
    public Optional<SortCertificate> certificate() {
        Optional<SortCertificate> stored = Optional.ofNullable(base.certificate());
        if (changes.isEmpty()) {
            return stored;
        }
        Set<Integer> changed = changes.stream()
                .flatMap(change -> change.entry().files().valueFiles())
                .flatMap(file -> file.fields().stream())
                .collect(Collectors.toSet());
        return stored.flatMap(certificate -> certificate.cutBefore(changed));
    }

    @Override
    public Optional<ColumnStats> stats(int columnId, int fieldId) {
        if (MetadataField.isReserved(columnId)) {
            return Optional.empty();
        }
        FragmentFiles stored = base.files();
        ColumnStats merged = inData(stored, columnId) || inOverlay(stored, columnId)
                ? baseStats.get(fieldId)
                : ColumnStats.allNull(fragment.rows());
        for (ChangeWithStats change : changes) {
            if (inData(change.entry().files(), columnId)) {
                ColumnStats whole = change.stats().get(fieldId);
                merged = whole == null ? null : whole.inexact();
            } else if (merged != null && inOverlay(change.entry().files(), columnId)) {
                ColumnStats patch = change.stats().get(fieldId);
                merged = patch == null ? null : merged.widen(patch);
            }
        }
        return Optional.ofNullable(
                merged == null || fragment.files().deletions().isEmpty() ? merged : merged.inexact());
    }

    @Override
    public long contentVersion() {
        return stamp().contentVersion();
    }

    @Override
    public long updated() {
        return stamp().updated();
    }

    @Override
    public Optional<String> sourceDataHash() {
        return Optional.ofNullable(stamp().sourceDataHash());
    }

    /** The stamp of the newest change, or the fragment's own if there is no change. */
    public Stamp stamp() {
        return changes.isEmpty()
                ? base.stamp()
                : changes.get(changes.size() - 1).entry().stamp();
    }

    /** Merges the fragment and its changes into one entry, with statistics for the fields of {@code schema}. */
    public EntryWithStats toSingleEntry(Schema schema) {
        if (changes.isEmpty()) {
            return new EntryWithStats(base.carriedOver(), baseStats);
        }
        return withNewFiles(fragment, schema, column -> false, Map.of());
    }

    /**
     * Builds the entry of this fragment after its rows were rewritten to other files.
     *
     * @param isRewritten selects the top-level columns whose statistics are taken from {@code stats}, if it has them
     */
    public EntryWithStats withNewFiles(
            Fragment rewritten, Schema schema, Predicate<Integer> isRewritten, Map<Integer, ColumnStats> stats) {
        Map<Integer, ColumnStats> merged = new HashMap<>();
        for (Field column : schema.fields()) {
            column.tree().map(Field::id).forEach(fieldId -> {
                ColumnStats fresh = isRewritten.test(column.id()) ? stats.get(fieldId) : null;
                Optional.ofNullable(fresh)
                        .or(() -> stats(column.id(), fieldId))
                        .ifPresent(known -> merged.put(fieldId, known));
            });
        }
        return new EntryWithStats(
                FragmentEntry.existing(placement(), rewritten, certificate().orElse(null), stamp()),
                EntryStats.of(merged));
    }

    @Override
    public String toString() {
        return "fragment " + fragment.id();
    }

    private static boolean inData(FragmentFiles files, Integer columnId) {
        for (DataFile file : files.data()) {
            if (file.fields().contains(columnId)) {
                return true;
            }
        }
        return false;
    }

    private static boolean inOverlay(FragmentFiles files, Integer columnId) {
        return !files.overlays().isEmpty()
                && files.overlays().stream()
                        .anyMatch(overlay -> overlay.file().fields().contains(columnId));
    }
}
