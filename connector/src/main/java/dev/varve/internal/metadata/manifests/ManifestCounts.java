package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import java.util.List;

/**
 * What a manifest holds, by status. A file here is a fragment with its physical rows, or a change with the positions that its
 * overlays and deletion files cover. The deleted ones are what its markers stand for.
 *
 * @param entries all entries, empty ones and markers included
 */
public record ManifestCounts(
        int entries,
        long addedFiles,
        long existingFiles,
        long deletedFiles,
        long addedRows,
        long existingRows,
        long deletedRows) {

    public static ManifestCounts of(List<ManifestEntry> entries) {
        long addedFiles = 0;
        long existingFiles = 0;
        long deletedFiles = 0;
        long addedRows = 0;
        long existingRows = 0;
        long deletedRows = 0;
        for (ManifestEntry entry : entries) {
            if (entry instanceof RemovalEntry removal) {
                deletedFiles += removal.fragments();
                deletedRows += removal.rows();
            } else if (entry instanceof ManifestEntry.WithFiles withFiles) {
                if (entry.status() == ManifestEntry.Status.ADDED) {
                    addedFiles++;
                    addedRows += rows(withFiles);
                } else {
                    existingFiles++;
                    existingRows += rows(withFiles);
                }
            }
        }
        return new ManifestCounts(
                entries.size(), addedFiles, existingFiles, deletedFiles, addedRows, existingRows, deletedRows);
    }

    public long liveFiles() {
        return addedFiles + existingFiles;
    }

    private static long rows(ManifestEntry.WithFiles entry) {
        return entry instanceof FragmentEntry fragment
                ? fragment.fragment().rows()
                : entry.files().deletedRows()
                        + entry.files().overlays().stream()
                                .mapToLong(Overlay::rows)
                                .sum();
    }
}
