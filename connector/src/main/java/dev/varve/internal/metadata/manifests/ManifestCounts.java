package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.Overlay;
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
            ManifestEntry.Removed removed = entry.removed();
            if (removed != null) {
                deletedFiles += removed.fragments();
                deletedRows += removed.rows();
            } else if (entry.hasFiles() && entry.status() == ManifestEntry.Status.ADDED) {
                addedFiles++;
                addedRows += rows(entry);
            } else if (entry.hasFiles()) {
                existingFiles++;
                existingRows += rows(entry);
            }
        }
        return new ManifestCounts(
                entries.size(), addedFiles, existingFiles, deletedFiles, addedRows, existingRows, deletedRows);
    }

    public long liveFiles() {
        return addedFiles + existingFiles;
    }

    private static long rows(ManifestEntry entry) {
        Fragment fragment = entry.fragment();
        return fragment != null
                ? fragment.rows()
                : entry.files().deletedRows()
                        + entry.files().overlays().stream()
                                .mapToLong(Overlay::rows)
                                .sum();
    }
}
