package dev.varve.internal.spark.exports;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.storage.ExclusiveCreate;
import dev.varve.internal.storage.FileSystems;
import dev.varve.internal.storage.TableFiles;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits to an Iceberg table whose versions are numbered files in its folder. Iceberg itself commits by a rename, which
 * overwrites the file of a concurrent writer on a local disk and on S3. This class creates the file in the way that
 * Varve creates its own version files.
 */
record FolderCommit(ExportFolder folder, FileSystem fs, ExclusiveCreate exclusive) {
    private static final Logger LOG = LoggerFactory.getLogger(FolderCommit.class);

    /** Empty if the folder's storage cannot create a file only if it is absent. */
    static Optional<FolderCommit> in(ExportFolder folder, boolean singleWriter) {
        FileSystem fs = FileSystems.of(folder.hint(), folder.hadoop());
        return ExclusiveCreate.on(fs, folder.hint().getParent(), singleWriter)
                .map(exclusive -> new FolderCommit(folder, fs, exclusive));
    }

    /** Creates the version after {@code base}, which is null for a new table. */
    void commit(@Nullable TableMetadata base, TableMetadata next) {
        Path previous = base == null ? null : new Path(base.metadataFileLocation());
        long version = previous == null ? 1 : ExportFolder.version(previous) + 1;
        Path file = folder.versionFile(version);
        try {
            if (!exclusive.create(file, TableMetadataParser.toJson(next).getBytes(UTF_8))) {
                throw new CommitFailedException("Another writer committed first");
            }
            // Old versions are deleted in ascending order. If the previous one is gone, this number may have been free
            // only because its file was deleted too.
            if (previous != null && !fs.exists(previous)) {
                folder.delete(List.of(file));
                throw new CommitFailedException("Other writers committed first");
            }
            // If a later writer has been faster, its hint must not be replaced by an older one for good.
            do {
                writeHint(version++);
            } while (fs.exists(folder.versionFile(version)));
        } catch (IOException e) {
            throw TableFiles.failure("commit", file, e);
        }
        if (base != null && next.propertyAsBoolean(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, false)) {
            folder.delete(base.previousFiles().stream()
                    .filter(entry -> !next.previousFiles().contains(entry))
                    .map(entry -> new Path(file.getParent(), ExportFolder.fileName(entry.file())))
                    .toList());
        }
    }

    /** Replaces the hint in one step where the storage can, because some readers fail if it is missing or empty. */
    private void writeHint(long version) throws IOException {
        Path hint = folder.hint();
        boolean appearsWhole = fs.hasPathCapability(hint, CommonPathCapabilities.ABORTABLE_STREAM);
        Path written = appearsWhole ? hint : new Path(hint.getParent(), UUID.randomUUID() + "-version-hint.temp");
        FileSystems.finish(
                FileSystems.create(fs, written, true), Long.toString(version).getBytes(UTF_8));
        if (!appearsWhole && !replace(written, hint)) {
            LOG.info("Another writer has replaced {}", hint);
        }
    }

    /** Renames through the file system that Iceberg uses, which also removes the checksum file of an earlier hint. */
    private boolean replace(Path from, Path to) throws IOException {
        FileSystem renaming = folder.fileSystem();
        try {
            return renaming.rename(from, to)
                    || (renaming.exists(from) && renaming.delete(to, false) && renaming.rename(from, to));
        } catch (IOException e) {
            // The cleanup of a later writer deletes temporary files.
            if (renaming.exists(from)) {
                throw e;
            }
            return false;
        }
    }
}
