package dev.varve.internal.spark.exports;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.TableMetadata;

/**
 * Gives Iceberg's metadata the schema, partitioning and sort order of a table. Specs and orders go through their JSON,
 * the one public form in which they take our ids.
 */
final class ExportedDefinition {
    private final TableStructure layout;
    private final Schema schema;
    private final org.apache.iceberg.Schema columns;
    private final Map<Integer, String> partitionNames = new HashMap<>();
    private final Map<List<PartitionField>, org.apache.iceberg.PartitionSpec> specs = new HashMap<>();
    private final TableMetadata metadata;

    ExportedDefinition(TableStructure layout, List<LiveFragment> fragments, TableMetadata start) {
        this.layout = layout;
        schema = layout.schema();
        columns = ExportedSchema.of(schema);
        start.specs()
                .forEach(spec -> spec.fields().forEach(field -> partitionNames.put(field.fieldId(), field.name())));
        TableMetadata.Builder builder = TableMetadata.buildFrom(start)
                .setCurrentSchema(columns, Math.max(start.lastColumnId(), columns.highestFieldId()))
                .setDefaultPartitionSpec(spec(
                        layout.spec().fields().stream().filter(this::agrees).toList()))
                .setDefaultSortOrder(sortOrder());
        List<List<PartitionField>> used = fragments.stream()
                .map(live -> fields(live.placement()))
                .distinct()
                .toList();
        used.forEach(fields -> builder.addPartitionSpec(spec(fields)));
        metadata = builder.build();
        used.forEach(fields -> specs.put(
                fields,
                metadata.specs().stream()
                        .filter(spec(fields)::compatibleWith)
                        .findFirst()
                        .orElseThrow()));
    }

    /** The very {@code start} if that had this layout already. */
    TableMetadata metadata() {
        return metadata;
    }

    /** A file with a fragment's partition, row count and order. */
    DataFiles.Builder file(LiveFragment live) {
        FragmentPlacement placement = live.placement();
        List<PartitionField> fields = fields(placement);
        org.apache.iceberg.PartitionSpec spec = requireNonNull(specs.get(fields));
        PartitionData partition = new PartitionData(spec.partitionType());
        for (int i = 0; i < fields.size(); i++) {
            Value value = value(placement, fields.get(i));
            partition.set(i, value.isNull() ? null : ExportedSchema.value(value, resultType(fields.get(i))));
        }
        boolean sorted = live.certificate()
                .filter(order -> order.certifies(layout.sortOrder().fields()))
                .isPresent();
        return DataFiles.builder(spec)
                .withFormat(FileFormat.PARQUET)
                .withPartition(partition)
                .withSortOrderId(sorted ? metadata.defaultSortOrderId() : 0);
    }

    /** The fields of a fragment's spec that Iceberg can take over. Leaving one out costs only pruning. */
    private List<PartitionField> fields(FragmentPlacement placement) {
        return layout.spec(placement.specId()).fields().stream()
                .filter(field -> agrees(field) && ExportedSchema.isValid(value(placement, field), resultType(field)))
                .toList();
    }

    /**
     * Whether Iceberg puts each row where Varve did. It hashes a time of day in another unit, and it reads a plain
     * partition's value in place of the cells, among which both zeros may be.
     */
    private boolean agrees(PartitionField field) {
        return schema.find(field.sourceId())
                .map(Field::type)
                .filter(type -> !type.isFloating()
                        && !(type.kind() == Type.Kind.TIME && field.kind() == PartitionField.Kind.BUCKET))
                .isPresent();
    }

    private Value value(FragmentPlacement placement, PartitionField field) {
        return placement
                .partition()
                .get(layout.spec(placement.specId()).fields().indexOf(field));
    }

    private Type resultType(PartitionField field) {
        return field.kind() == PartitionField.Kind.IDENTITY
                ? schema.field(field.sourceId()).type()
                : Type.of(Type.Kind.INT);
    }

    private org.apache.iceberg.PartitionSpec spec(List<PartitionField> fields) {
        ObjectNode spec = JsonNodeFactory.instance.objectNode().put("spec-id", 0);
        ArrayNode list = spec.putArray("fields");
        for (PartitionField field : fields) {
            String transform = switch (field.kind()) {
                case IDENTITY -> "identity";
                case BUCKET -> "bucket[" + field.buckets() + "]";
                case YEARS -> "year";
                case MONTHS -> "month";
                case DAYS -> "day";
                case HOURS -> "hour";
            };
            // Iceberg keeps old specs, and refuses a name that a later column or another field comes to share.
            String name = partitionNames.computeIfAbsent(
                    field.id(),
                    id -> (schema.field(field.sourceId()).name() + "_" + transform.replaceFirst("\\[.*", "") + "_" + id)
                            .replaceAll("^\\d|\\W", "_"));
            list.addObject()
                    .put("name", name)
                    .put("transform", transform)
                    .put("source-id", field.sourceId())
                    .put("field-id", field.id());
        }
        return PartitionSpecParser.fromJson(columns, spec.toString());
    }

    private org.apache.iceberg.SortOrder sortOrder() {
        List<Integer> fields = layout.sortOrder().fields();
        ObjectNode order = JsonNodeFactory.instance.objectNode().put("order-id", fields.isEmpty() ? 0 : 1);
        ArrayNode list = order.putArray("fields");
        fields.forEach(id -> list.addObject()
                .put("transform", "identity")
                .put("source-id", id)
                .put("direction", "asc")
                .put("null-order", "nulls-first"));
        return SortOrderParser.fromJson(columns, order.toString());
    }
}
