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
 * Applies a table's schema, partitioning and sort order to Iceberg's metadata. Partition specs and sort orders are
 * built from JSON, because that is Iceberg's only public way to give them Varve's ids.
 */
final class ExportedDefinition {
    private final TableStructure structure;
    private final Schema schema;
    private final org.apache.iceberg.Schema columns;
    private final Map<Integer, String> partitionNames = new HashMap<>();
    private final Map<List<PartitionField>, org.apache.iceberg.PartitionSpec> specs = new HashMap<>();
    private final TableMetadata metadata;

    ExportedDefinition(TableStructure structure, List<LiveFragment> fragments, TableMetadata start) {
        this.structure = structure;
        schema = structure.schema();
        columns = ExportedSchema.of(schema.fields());
        start.specs()
                .forEach(spec -> spec.fields().forEach(field -> partitionNames.put(field.fieldId(), field.name())));
        TableMetadata.Builder builder = TableMetadata.buildFrom(start)
                .upgradeFormatVersion(Math.max(start.formatVersion(), ExportedSchema.formatVersion(schema)))
                .setCurrentSchema(columns, Math.max(start.lastColumnId(), columns.highestFieldId()))
                .setDefaultPartitionSpec(spec(structure.spec().fields().stream()
                        .filter(this::isExportable)
                        .toList()))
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

    /** The resulting metadata. It is the same object as {@code start} if nothing had to change. */
    TableMetadata metadata() {
        return metadata;
    }

    /** Starts an Iceberg data file with the fragment's partition and sort order. */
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
                .filter(order -> order.certifies(structure.sortOrder().fields()))
                .isPresent();
        return DataFiles.builder(spec)
                .withFormat(FileFormat.PARQUET)
                .withPartition(partition)
                .withSortOrderId(sorted ? metadata.defaultSortOrderId() : 0);
    }

    /** The partition fields of a fragment that can be exported. Leaving one out only makes Iceberg prune less. */
    private List<PartitionField> fields(FragmentPlacement placement) {
        return structure.spec(placement.specId()).fields().stream()
                .filter(field ->
                        isExportable(field) && ExportedSchema.isValid(value(placement, field), resultType(field)))
                .toList();
    }

    /**
     * Whether a partition field means the same to Iceberg as to Varve. A bucket of a {@code TIME} does not, because
     * Iceberg hashes it in another unit. Nor does a floating-point field: Iceberg returns the partition's value instead
     * of the stored cells, and one partition may hold both 0.0 and -0.0.
     */
    private boolean isExportable(PartitionField field) {
        return schema.find(field.sourceId())
                .map(Field::type)
                .filter(type -> !type.isFloating()
                        && !(type.kind() == Type.Kind.TIME && field.kind() == PartitionField.Kind.BUCKET))
                .isPresent();
    }

    private Value value(FragmentPlacement placement, PartitionField field) {
        return placement
                .partition()
                .get(structure.spec(placement.specId()).fields().indexOf(field));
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
            // The name ends with the field's id to make it unique. Iceberg keeps old specs, and refuses a name that a
            // later column or another partition field also has.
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
        List<Integer> fields = structure.sortOrder().fields();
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
