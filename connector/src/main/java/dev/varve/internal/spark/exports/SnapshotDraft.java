package dev.varve.internal.spark.exports;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.Transactions;
import org.jspecify.annotations.Nullable;

/** The files that a new Iceberg snapshot adds and removes. */
final class SnapshotDraft {
    private final List<DataFile> addedData = new ArrayList<>();
    private final List<DataFile> removedData = new ArrayList<>();
    private final List<DeleteFile> addedDeletes = new ArrayList<>();
    private final List<DeleteFile> removedDeletes = new ArrayList<>();

    void add(DataFile file) {
        addedData.add(file);
    }

    void add(DeleteFile file) {
        addedDeletes.add(file);
    }

    /** Removes the data file and each of its delete files, except those whose path is among {@code kept}. */
    void remove(ExportedFile file, Set<String> kept) {
        if (!kept.contains(file.path())) {
            removedData.add(file.data());
        }
        file.deletes().stream()
                .filter(delete -> !kept.contains(delete.location()))
                .forEach(removedDeletes::add);
    }

    /** The number of added files that belong to the Varve table. */
    long referencedFiles() {
        return addedData.stream()
                .filter(file -> WrittenFileName.parse(file.location()).isEmpty())
                .count();
    }

    long addedFiles() {
        return (long) addedData.size() + addedDeletes.size();
    }

    /** Returns metadata with a new snapshot that shows what the export's current one does. Commits nothing. */
    static TableMetadata repeatCurrent(ExportedTable export) {
        Map<String, String> summary =
                new HashMap<>(export.start().currentSnapshot().summary());
        summary.keySet().removeIf(key -> !key.startsWith("varve.") || key.equals(ExportHistory.SERIES));
        return new SnapshotDraft().stage(export, export.start(), summary, true);
    }

    /**
     * Writes the manifests, and returns metadata that includes the snapshot. Commits nothing.
     *
     * @param sameRows whether the snapshot is known to have the rows of its parent
     */
    TableMetadata stage(ExportedTable export, TableMetadata metadata, Map<String, String> summary, boolean sameRows) {
        Transaction draft = Transactions.replaceTableTransaction(export.target().name(), export.operations(), metadata);
        SnapshotUpdate<?> update = update(draft, metadata.currentSnapshot(), sameRows);
        summary.forEach(update::set);
        update.commit();
        return ((HasTableOperations) draft.table()).operations().current();
    }

    /**
     * Chooses the operation that tells most. Iceberg's incremental readers deliver the files of an append and skip a
     * rewrite, but stop at any other change.
     */
    private SnapshotUpdate<?> update(Transaction draft, @Nullable Snapshot parent, boolean sameRows) {
        if (removedData.isEmpty() && removedDeletes.isEmpty() && addedDeletes.isEmpty()) {
            AppendFiles append = draft.newAppend();
            addedData.forEach(append::appendFile);
            return append;
        }
        if (parent != null && sameRows && addedDeletes.isEmpty() && rows(addedData) <= rows(removedData)) {
            RewriteFiles rewrite = draft.newRewrite().validateFromSnapshot(parent.snapshotId());
            removedData.forEach(rewrite::deleteFile);
            removedDeletes.forEach(rewrite::deleteFile);
            addedData.forEach(rewrite::addFile);
            return rewrite;
        }
        RowDelta delta = draft.newRowDelta();
        if (parent != null) {
            delta.validateFromSnapshot(parent.snapshotId());
        }
        removedData.forEach(delta::removeRows);
        removedDeletes.forEach(delta::removeDeletes);
        addedData.forEach(delta::addRows);
        addedDeletes.forEach(delta::addDeletes);
        return delta;
    }

    private static long rows(List<DataFile> files) {
        return files.stream().mapToLong(ContentFile::recordCount).sum();
    }
}
