package dev.varve.internal.commit;

import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.OrphanFence;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.codec.EncodedManifest;
import dev.varve.internal.metadata.codec.ManifestListFile;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.ManifestDraft;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.metadata.manifests.ManifestList;
import dev.varve.internal.storage.PendingWrites;
import dev.varve.internal.storage.TablePaths;
import dev.varve.internal.storage.TableStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The manifests and lists that one commit has written. A later attempt that needs the same entries reuses their manifest. */
public final class StagedManifests {
    public static final int MAX_ENTRIES = 4096;
    private static final Comparator<EntryWithStats> BY_TIME =
            Comparator.comparingLong(each -> start(each.entry().placement()));

    private record Written(String path, ManifestDraft draft) {}

    private final TableStore store;
    private final Map<List<ManifestEntry>, Written> manifests = new HashMap<>();
    private final Set<String> writtenPaths = new HashSet<>();
    private final Set<String> usedPaths = new HashSet<>();

    private final PendingWrites uploads = new PendingWrites();

    StagedManifests(TableStore store) {
        this.store = store;
    }

    /**
     * Starts an attempt. An orphan removal may delete the manifests of earlier attempts, because no version refers to
     * them. Those that the fence does not show to be safe are not reused.
     */
    void beginAttempt(OrphanFence fence) {
        usedPaths.clear();
        manifests
                .values()
                .removeIf(written -> !fence.isSafeFromRemoval(
                        TablePaths.begun(written.path()).orElseThrow()));
    }

    /**
     * Writes the entries to manifests, separately for each content type and partition spec. A group that is too large
     * for one manifest is sorted by time and split evenly.
     */
    List<ManifestDraft> writeManifests(List<EntryWithStats> entries) {
        Map<List<Object>, List<EntryWithStats>> groups = entries.stream()
                .collect(Collectors.groupingBy(
                        each -> List.of(
                                ManifestFile.Content.of(each.entry()),
                                each.entry().placement().specId()),
                        LinkedHashMap::new,
                        Collectors.toCollection(ArrayList::new)));
        List<ManifestDraft> drafts = new ArrayList<>();
        for (List<EntryWithStats> group : groups.values()) {
            long size = group.size();
            long parts = (size + MAX_ENTRIES - 1) / MAX_ENTRIES;
            if (parts > 1) {
                group.sort(BY_TIME);
            }
            for (int part = 0; part < parts; part++) {
                drafts.add(
                        writeManifest(group.subList((int) (size * part / parts), (int) (size * (part + 1) / parts))));
            }
        }
        return drafts;
    }

    FileRef writeList(List<ManifestFile> listed) {
        return write(store.paths().newManifestList(), ManifestListFile.encode(new ManifestList(listed)));
    }

    /** Returns once all files are stored. On remote storage they are uploaded side by side. */
    void awaitWrites() {
        uploads.await();
    }

    /** Deletes the files that only failed attempts used. */
    void discardUnused() {
        uploads.awaitEnd();
        writtenPaths.stream().filter(path -> !usedPaths.contains(path)).forEach(store.files()::discard);
    }

    void discardAll() {
        uploads.awaitEnd();
        writtenPaths.forEach(store.files()::discard);
        writtenPaths.clear();
        manifests.clear();
    }

    private ManifestDraft writeManifest(List<EntryWithStats> content) {
        Written written = manifests.computeIfAbsent(
                content.stream().map(EntryWithStats::entry).toList(), entries -> {
                    FileRef file = write(store.paths().newManifest(), EncodedManifest.encode(content));
                    return new Written(file.path(), new ManifestDraft(file, entries));
                });
        usedPaths.add(written.path());
        return written.draft();
    }

    private FileRef write(String path, byte[] bytes) {
        writtenPaths.add(path);
        usedPaths.add(path);
        FileRef file = FileRef.of(path, bytes);
        if (store.files().isRemote()) {
            uploads.start(bytes.length, () -> store.files().write(path, bytes));
        } else {
            store.files().write(path, bytes);
        }
        store.remember(file, bytes);
        return file;
    }

    private static long start(FragmentPlacement placement) {
        TimeRange range = placement.eventTime() != null ? placement.eventTime() : placement.insertTime();
        return range == null ? Long.MIN_VALUE : range.min();
    }
}
