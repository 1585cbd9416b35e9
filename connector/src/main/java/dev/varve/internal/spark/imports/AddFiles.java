package dev.varve.internal.spark.imports;

import dev.varve.VarveException;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.data.TableAccess;
import dev.varve.internal.data.imported.ImportedFooter;
import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.spark.catalyst.CalendarSettings;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/** Imports the Parquet files under a folder. */
public final class AddFiles {
    /**
     * A source file whose footer has been read. The key includes the footer's checksum, so a new file under the same
     * name counts as a different file.
     */
    private record SourceFile(String path, long size, ByteRange footer, List<Field> columns) implements Serializable {
        String key() {
            return path + "\n" + footer.offset() + "\n" + footer.crc32c();
        }
    }

    private record FileToImport(String path, long size, ByteRange footer, Map<Integer, Value> constants)
            implements Serializable {}

    private AddFiles() {}

    /** Runs the import. With {@code create}, a missing table is created with the columns of the files. */
    public static ImportResult run(ImportRequest request, String location, boolean create) {
        return ImportTarget.run(request, target -> {
            SourceFolder source = new SourceFolder(request, target, location);
            List<SourceFolder.File> listed = source.list();
            if (!target.exists() && !create) {
                throw VarveException.of(
                        "VARVE_NOT_A_TABLE",
                        "There is no table " + target.name() + " to add files to.",
                        "Create it first, or pass create => true.");
            }
            List<SourceFile> all = readFooters(request.spark(), target, listed);
            List<SourceFile> newFiles =
                    all.stream().filter(file -> isNew(target, file)).toList();
            HiveFolders folders = new HiveFolders(request.spark(), source.root());
            List<Field> partitions = target.exists()
                    ? List.of()
                    : folders.columns(all.stream().map(SourceFile::path).toList());
            TableDefinition definition = target.define(
                    () -> columns(all, partitions),
                    () -> partitions.stream()
                            .map(column -> new PartitionTerm(PartitionField.Kind.IDENTITY, column.name(), 0))
                            .toList(),
                    Map.of());
            List<FileToImport> planned = newFiles.stream()
                    .map(file -> new FileToImport(
                            file.path(),
                            file.size(),
                            file.footer(),
                            folders.constants(
                                    file.path(),
                                    file.columns(),
                                    definition.structure().schema().fields())))
                    .toList();
            return target.commit(
                    definition,
                    importFiles(request, target.context(definition), planned),
                    newFiles.stream().map(SourceFile::key).toList(),
                    all.size() - newFiles.size(),
                    "a job that overwrites the folder");
        });
    }

    private static List<SourceFile> readFooters(
            SparkSession spark, ImportTarget target, List<SourceFolder.File> files) {
        TableAccess access = TaskContexts.access(spark, target.store());
        SchemaInference inference = SchemaInference.of(spark);
        return ImportJobs.run(spark, files, file -> 0, some -> {
                    // Files of one schema share one list, which is then sent to the driver once.
                    Map<List<Field>, List<Field>> schemas = new HashMap<>();
                    return some.stream()
                            .map(file -> ImportErrors.reading(file.path(), () -> {
                                try (FileBytes bytes = ImportTask.open(access, file.path(), file.size())) {
                                    ImportedFooter footer = ImportedFooter.find(bytes, file.size());
                                    return new SourceFile(
                                            file.path(),
                                            file.size(),
                                            footer.extent(),
                                            schemas.computeIfAbsent(
                                                    inference.columns(footer.metadata()), same -> same));
                                }
                            }))
                            .toList();
                })
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private static boolean isNew(ImportTarget target, SourceFile file) {
        Optional<ByteRange> inPlace = target.footerInPlace(file.path());
        if (inPlace.isPresent() && !inPlace.get().equals(file.footer())) {
            throw VarveException.of(
                    "VARVE_SOURCE_CHANGED",
                    "Cannot import " + file.path() + ": it has changed since " + target.name()
                            + " began to read it in place.",
                    "Put the earlier file back, or roll the table back to before that import.");
        }
        return inPlace.isEmpty() && !target.remembers(file.key());
    }

    private static List<Field> columns(List<SourceFile> files, List<Field> partitions) {
        List<Field> stored =
                SchemaInference.union(files.stream().map(SourceFile::columns).toList());
        return Stream.concat(
                        stored.stream(),
                        partitions.stream()
                                .filter(column ->
                                        Schema.named(stored, column.name()).isEmpty()))
                .toList();
    }

    private static List<ImportTask.Result> importFiles(
            ImportRequest request, WriteContext context, List<FileToImport> files) {
        CalendarSettings calendars = CalendarSettings.of(request.spark());
        boolean copy = request.copy();
        return ImportJobs.run(
                request.spark(),
                files,
                FileToImport::size,
                some -> ImportTask.run(
                        context,
                        copy,
                        task -> some.forEach(file -> ImportErrors.reading(file.path(), () -> {
                            try (FileBytes bytes = ImportTask.open(context.files(), file.path(), file.size())) {
                                ImportedFooter footer = ImportedFooter.recorded(bytes, file.footer());
                                task.add(
                                        file.path(),
                                        file.size(),
                                        footer,
                                        ColumnBinding.of(
                                                file.path(),
                                                ParquetField.of(
                                                        footer.metadata().getSchema()),
                                                context.columns(),
                                                field -> Optional.of(field.name()),
                                                file.constants(),
                                                calendars.rebase(footer.metadata())));
                                return file;
                            }
                        }))));
    }
}
