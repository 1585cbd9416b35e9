package dev.varve.internal.spark.imports;

import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.storage.FileSystems;
import java.io.Serializable;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;

/** Imports the current snapshot of an Iceberg table. Use it only after {@link IcebergLibrary#require}. */
public final class ImportIceberg {
    private record FileToImport(String path, FileScanTask file) implements Serializable {}

    private ImportIceberg() {}

    /** Runs the import. If the target table does not exist, it is created with the source's definition. */
    public static ImportResult run(ImportRequest request, String sourceTable) {
        return ImportTarget.run(request, target -> {
            IcebergSource source = IcebergSource.load(request.spark(), sourceTable);
            Table table = SerializableTable.copyOf(source.table());
            TableDefinition definition = target.define(
                    () -> IcebergDefinition.columns(table),
                    () -> IcebergDefinition.partitioning(table),
                    IcebergDefinition.properties(table));
            IcebergSource.Pending pending = source.pending(target);
            List<FileToImport> newFiles = pending.files().stream()
                    .map(file -> new FileToImport(qualified(file.file().location(), target), file))
                    .filter(file -> target.footerInPlace(file.path()).isEmpty())
                    .toList();
            WriteContext context = target.context(definition);
            boolean copy = request.copy() || pending.compacted();
            List<ImportTask.Result> results = ImportJobs.run(
                    request.spark(),
                    newFiles,
                    file -> file.file().sizeBytes(),
                    some -> ImportTask.run(context, copy, task -> {
                        IcebergFiles files = new IcebergFiles(sourceTable, table, context);
                        some.forEach(file -> ImportErrors.reading(file.path(), () -> {
                            files.feed(file.file(), file.path(), task);
                            return file;
                        }));
                    }));
            return target.commit(
                    definition,
                    results,
                    newFiles.isEmpty() ? List.of() : source.keys(),
                    pending.skipped() + pending.files().size() - newFiles.size(),
                    "expire_snapshots or DROP TABLE on " + sourceTable);
        });
    }

    /** Iceberg may record a location without its file system, which is then the default one. */
    private static String qualified(String location, ImportTarget target) {
        Path path = new Path(location);
        return (path.toUri().getScheme() == null
                        ? FileSystems.of(path, target.store().conf()).makeQualified(path)
                        : path)
                .toString();
    }
}
