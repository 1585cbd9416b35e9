package dev.varve.internal.spark.imports;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.imported.ImportedFooter;
import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.MappedFields;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PartitionUtil;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Passes the data files of an Iceberg table to an import task. A file that Varve cannot read correctly by itself, such
 * as one with deletes, is copied through Iceberg's reader.
 */
final class IcebergFiles {
    private static final org.slf4j.Logger LOG = org.slf4j.LoggerFactory.getLogger(IcebergFiles.class);

    private record PlainParquet(ImportedFooter footer, ColumnBinding binding) {}

    private final String source;
    private final Table table;
    private final WriteContext context;
    private final @Nullable NameMapping nameMapping;
    private final IcebergValues rows;

    /** Refuses a source whose columns the table cannot hold. */
    IcebergFiles(String source, Table table, WriteContext context) {
        this.source = source;
        this.table = table;
        this.context = context;
        String mapping = table.properties().get(org.apache.iceberg.TableProperties.DEFAULT_NAME_MAPPING);
        nameMapping = mapping == null ? null : NameMappingParser.fromJson(mapping);
        rows = IcebergValues.ofStruct(source, "", table.schema().columns(), context.columns());
    }

    void feed(FileScanTask file, String path, ImportTask task) throws IOException {
        long size = file.file().fileSizeInBytes();
        try (FileBytes bytes = ImportTask.open(context.files(), path, size)) {
            Optional<PlainParquet> plain = asPlainParquet(file, path, bytes);
            if (plain.isPresent()) {
                task.add(path, size, plain.get().footer(), plain.get().binding());
            } else {
                copyThroughIceberg(file, path, task);
            }
        }
    }

    /** The file's footer and columns if Varve can read it as ordinary Parquet; empty if Iceberg's reader is needed. */
    private Optional<PlainParquet> asPlainParquet(FileScanTask file, String path, FileBytes bytes) {
        // The last condition covers an export of this very table. Its files must be copied, because the table's own
        // maintenance may delete them.
        if (file.file().format() != FileFormat.PARQUET
                || !file.deletes().isEmpty()
                || file.file().keyMetadata() != null
                || path.startsWith(context.files().paths().root() + "/")) {
            return Optional.empty();
        }
        try {
            ImportedFooter footer = ImportedFooter.find(bytes, file.file().fileSizeInBytes());
            List<ParquetField> stored = ParquetField.of(footer.metadata().getSchema());
            IdentityHashMap<ParquetField, Integer> ids = new IdentityHashMap<>();
            collectFieldIds(
                    stored,
                    nameMapping == null || stored.stream().anyMatch(field -> field.id() != null)
                            ? null
                            : nameMapping.asMappedFields(),
                    ids);
            if (ids.isEmpty() || !footer.isSeekable() || suppliesMissingValues(file, new HashSet<>(ids.values()))) {
                return Optional.empty();
            }
            return Optional.of(new PlainParquet(
                    footer,
                    ColumnBinding.of(
                            path,
                            stored,
                            context.columns(),
                            field -> Optional.ofNullable(ids.get(field))
                                    .map(table.schema()::findField)
                                    .map(NestedField::name),
                            constants(file),
                            ImportMapping.Rebase.NONE)));
        } catch (Exception e) {
            LOG.info("Copying {} through Iceberg's reader: {}", path, e.getMessage());
            return Optional.empty();
        }
    }

    /**
     * Collects the Iceberg id of each stored field. A file that was written without ids gets them from the table's name
     * mapping.
     */
    private static void collectFieldIds(
            List<ParquetField> fields, @Nullable MappedFields mapping, IdentityHashMap<ParquetField, Integer> ids) {
        for (ParquetField field : fields) {
            Integer id = mapping == null ? field.id() : mapping.id(field.name());
            if (id != null) {
                ids.put(field, id);
                MappedField mapped = mapping == null ? null : mapping.field(id);
                collectFieldIds(field.children(), mapped == null ? null : mapped.nestedMapping(), ids);
            }
        }
    }

    /**
     * Whether Iceberg fills in a field that the file lacks, with a default or with a struct member's partition value.
     */
    private boolean suppliesMissingValues(FileScanTask file, Set<Integer> stored) {
        Set<Integer> partitioned = file.spec().identitySourceIds();
        return TypeUtil.indexById(table.schema().asStruct()).values().stream()
                .filter(field -> !stored.contains(field.fieldId()))
                .anyMatch(field -> field.initialDefault() != null
                        || (partitioned.contains(field.fieldId())
                                && table.schema().asStruct().field(field.fieldId()) == null));
    }

    private Map<Integer, Value> constants(FileScanTask file) {
        Map<Integer, ?> partition = partition(file);
        Map<Integer, Value> constants = new HashMap<>();
        for (NestedField field : table.schema().columns()) {
            if (partition.containsKey(field.fieldId())) {
                Field column = Schema.named(context.columns(), field.name()).orElseThrow();
                constants.put(
                        column.id(),
                        SparkValues.of(
                                IcebergValues.of(source, ColumnReferences.quote(field.name()), field, column.type())
                                        .convert(partition.get(field.fieldId()))));
            }
        }
        return constants;
    }

    private void copyThroughIceberg(FileScanTask file, String path, ImportTask task) throws IOException {
        GenericDeleteFilter deletes = new GenericDeleteFilter(table.io(), file, table.schema(), table.schema());
        ReadBuilder<org.apache.iceberg.data.Record, ?> reader = FormatModelRegistry.readBuilder(
                file.file().format(),
                org.apache.iceberg.data.Record.class,
                table.io().newInputFile(file.file()));
        if (nameMapping != null) {
            reader = reader.withNameMapping(nameMapping);
        }
        try (CloseableIterable<InternalRow> live = CloseableIterable.transform(
                deletes.filter(reader.project(deletes.requiredSchema())
                        .idToConstant(partition(file))
                        .build()),
                record -> (InternalRow) rows.convertNonNull(record))) {
            task.copy(path, live.iterator());
        }
    }

    private static Map<Integer, ?> partition(FileScanTask file) {
        return PartitionUtil.constantsMap(file, IdentityPartitionConverters::convertConstant);
    }
}
