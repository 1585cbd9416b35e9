package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.RemovalEntry;
import java.util.List;

/**
 * The numbers of files and rows in a manifest, by status. A fragment counts as one file with all its physical rows. A
 * change counts as one file with the positions that its overlays and deletion files cover. The deleted counts are the
 * totals of the removal entries.
 *
 * @param entries the number of all entries, including empty entries and removal entries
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
