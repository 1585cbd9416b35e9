package dev.varve.internal.spark.exports;

import dev.varve.internal.storage.ParallelReads;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** A data file that an export has, with the delete files that hide rows of it. No two of them hide the same row. */
record ExportedFile(DataFile data, List<DeleteFile> deletes) implements Serializable {
    /** The files of the current snapshot whose data files have a path that {@code wanted} accepts. */
    static List<ExportedFile> list(FileIO io, TableMetadata metadata, Predicate<String> wanted) {
        List<DataFile> data = new ArrayList<>();
        Map<String, List<DeleteFile>> deletes = new HashMap<>();
        ParallelReads.forEach(
                metadata.currentSnapshot().allManifests(io),
                manifest -> read(manifest, io, metadata, file -> wanted.test(dataPath(file))),
                (manifest, files) -> files.forEach(file -> {
                    if (file instanceof DeleteFile delete) {
                        deletes.computeIfAbsent(dataPath(file), path -> new ArrayList<>())
                                .add(delete);
                    } else {
                        data.add((DataFile) file);
                    }
                }));
        return data.stream()
                .map(file -> new ExportedFile(file, deletes.getOrDefault(file.location(), List.of())))
                .toList();
    }

    /** The live entries of a manifest that {@code wanted} accepts, without their statistics. */
    static List<ContentFile<?>> read(
            ManifestFile manifest, FileIO io, TableMetadata metadata, Predicate<ContentFile<?>> wanted) {
        List<ContentFile<?>> files = new ArrayList<>();
        try (ManifestReader<? extends ContentFile<?>> reader = manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, io, metadata.specsById())
                : ManifestFiles.readDeleteManifest(manifest, io, metadata.specsById())) {
            for (ContentFile<?> file : reader) {
                if (wanted.test(file)) {
                    files.add((ContentFile<?>) file.copyWithoutStats());
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return files;
    }

    String path() {
        return data.location();
    }

    /** Whether the export wrote the data file. Otherwise it is a file of the Varve table. */
    boolean isCopy() {
        return WrittenFileName.parse(path()).isPresent();
    }

    private static String dataPath(ContentFile<?> file) {
        return file instanceof DeleteFile delete
                ? Objects.requireNonNull(delete.referencedDataFile(), "a delete file does not name its data file")
                : file.location();
    }
}
