package dev.varve.internal.data.imported;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.parquet.ColumnReader;
import dev.varve.internal.data.parquet.FileBytes;
import dev.varve.internal.data.parquet.OpenDataFile;
import dev.varve.internal.data.parquet.PageCodec;
import dev.varve.internal.data.parquet.Prefetcher;
import dev.varve.internal.data.parquet.VariantColumns;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.metadata.ImportMapping.Name;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.roaringbitmap.RoaringBitmap;

/**
 * An open Parquet file that another program wrote. Its {@link ImportMapping} gives the names of its columns. The file
 * does not need page indexes, field ids or checksums.
 */
public final class ImportedFile implements OpenDataFile {
    private final ImportedFooter footer;
    private final ImportMapping mapping;
    private final Configuration hadoop;
    private final Map<String, ParquetField> columns = new HashMap<>();
    private final Map<CompressionCodecName, PageCodec> codecs = new EnumMap<>(CompressionCodecName.class);

    public ImportedFile(ImportedFooter footer, ImportMapping mapping, Configuration hadoop) {
        this.footer = footer;
        this.mapping = mapping;
        this.hadoop = hadoop;
    }

    /** Opens an imported file of a table. */
    public static ImportedFile open(FileBytes bytes, DataFile file, Configuration hadoop) {
        return new ImportedFile(ImportedFooter.recorded(bytes, file.footer()), requireNonNull(file.imported()), hadoop);
    }

    public ImportedFooter footer() {
        return footer;
    }

    public ImportMapping mapping() {
        return mapping;
    }

    @Override
    public int groupStart(int row) {
        return footer.groupOf(row).start();
    }

    @Override
    public int groupEnd(int row) {
        return footer.groupOf(row).end();
    }

    @Override
    public ColumnReader read(List<Field> fields, ReadBudget budget) {
        VariantColumns plan = new VariantColumns(fields);
        return plan.reader(budget, share -> new ImportedColumnReader(this, plan.stored(), share));
    }

    @Override
    public long heldBytes() {
        return (long) PARSED_FOOTER_FACTOR * footer.extent().length();
    }

    @Override
    public RoaringBitmap candidates(List<Field> path, Filter.Leaf test, boolean withoutNan, int from, int to) {
        RoaringBitmap rows = RoaringBitmap.bitmapOfRange(from, to);
        Field field = path.get(path.size() - 1);
        if (!field.type().isOrdered()) {
            return rows;
        }
        Optional<ParquetField> leaf = find(path);
        if (leaf.isEmpty()) {
            return BoundsEvaluator.accepts(test, constantValue(field.id())) ? rows : new RoaringBitmap();
        }
        ImportedBounds bounds = new ImportedBounds(this, leaf.get(), field.type(), withoutNan);
        footer.groups(from, to).forEach(group -> bounds.removeFailing(group, test, rows));
        return rows;
    }

    @Override
    public List<Prefetcher.Range> indexRanges(List<Field> fields, int from, int to) {
        List<ColumnDescriptor> stored = storedColumns(fields);
        return footer.groups(from, to).stream()
                .flatMap(group -> stored.stream().map(group::chunk))
                .flatMap(chunk -> Stream.of(chunk.getColumnIndexReference(), chunk.getOffsetIndexReference()))
                .filter(Objects::nonNull)
                .map(index -> footer.bytes().range(index.getOffset(), index.getLength()))
                .toList();
    }

    @Override
    public List<List<Prefetcher.Range>> pageRanges(List<Field> fields, RoaringBitmap rows) {
        List<ImportedFooter.Group> groups = footer.groups(rows.first(), rows.last() + 1).stream()
                .filter(group -> rows.intersects((long) group.start(), group.end()))
                .toList();
        return storedColumns(fields).stream()
                .map(column -> groups.stream()
                        .flatMap(group -> ImportedPages.ranges(footer, group, column, rows).stream())
                        .toList())
                .toList();
    }

    /**
     * The statistics of a field, if they are known without decoding it. The field must have an ordered type and must
     * not be inside a list or map.
     *
     * @param path the fields from a top-level column down to that field
     */
    public Optional<ColumnStats> stats(List<Field> path) {
        Field field = path.get(path.size() - 1);
        Optional<ParquetField> leaf = find(path);
        if (leaf.isPresent()) {
            return new ImportedBounds(this, leaf.get(), field.type(), false).ofFile();
        }
        Value value = constantValue(field.id());
        if (value.isNull()) {
            return Optional.of(ColumnStats.allNull(footer.rows()));
        }
        return Optional.of(
                value instanceof Value.Real real && Double.isNaN(real.value())
                        ? new ColumnStats(null, null, footer.rows(), 0, footer.rows(), true)
                        : new ColumnStats(value, value, footer.rows(), 0, 0, true));
    }

    /** The stored field at the end of a path from a top-level column; empty if the file lacks it. */
    public Optional<ParquetField> find(List<Field> path) {
        Optional<Name> name =
                ImportedProjection.named(mapping.names(), path.get(0).id());
        Optional<ParquetField> stored = name.map(this::column);
        for (Field step : path.subList(1, path.size())) {
            name = name.flatMap(parent -> ImportedProjection.named(parent.children(), step.id()));
            stored = name.isEmpty()
                    ? Optional.empty()
                    : stored.orElseThrow().child(name.get().name());
        }
        return stored;
    }

    @Override
    public void close() {
        codecs.values().forEach(PageCodec::release);
        footer.bytes().close();
    }

    private List<ColumnDescriptor> storedColumns(List<Field> fields) {
        MessageType schema = footer.metadata().getSchema();
        return new MessageType(
                        "requested",
                        new VariantColumns(fields)
                                .stored().stream()
                                        .flatMap(field -> ImportedProjection.named(mapping.names(), field.id())
                                                .map(name -> ImportedProjection.prune(
                                                        schema.getType(name.name()),
                                                        ImportedProjection.of(column(name), name, field.type())
                                                                .decoded()))
                                                .stream())
                                        .toList())
                .getColumns();
    }

    ParquetField column(Name name) {
        return columns.computeIfAbsent(
                name.name(),
                stored -> ParquetField.of(new MessageType(
                                "column", footer.metadata().getSchema().getType(stored)))
                        .get(0));
    }

    /** The value of a field that the file does not store. */
    Value constantValue(int fieldId) {
        return mapping.constants().getOrDefault(fieldId, Value.ofNull());
    }

    ImportMapping.Rebase rebase() {
        return Objects.requireNonNullElse(mapping.rebase(), ImportMapping.Rebase.NONE);
    }

    PageCodec codec(ColumnChunkMetaData chunk) {
        return codecs.computeIfAbsent(chunk.getCodec(), name -> new PageCodec(name, hadoop));
    }
}
