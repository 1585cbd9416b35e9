package dev.varve.internal.metadata;

import dev.varve.internal.types.Schema;
import java.io.Serializable;
import java.util.List;
import java.util.NoSuchElementException;

/** A table's schemas, partition specs and sort orders, the ids of the current ones, and its time columns. */
public record TableStructure(
        List<Schema> schemas,
        int currentSchemaId,
        List<PartitionSpec> specs,
        int defaultSpecId,
        List<SortSpec> sortOrders,
        int defaultSortOrderId,
        TimeColumns timeColumns)
        implements Serializable {

    public TableStructure {
        schemas = List.copyOf(schemas);
        specs = List.copyOf(specs);
        sortOrders = List.copyOf(sortOrders);
    }

    public Schema schema() {
        return schema(currentSchemaId);
    }

    public Schema schema(int id) {
        return schemas.stream().filter(schema -> schema.id() == id).findFirst().orElseThrow();
    }

    /** The greatest schema id. That schema is always kept, so that no id is given out twice. */
    public int lastSchemaId() {
        return schemas.stream().mapToInt(Schema::id).max().orElseThrow();
    }

    public PartitionSpec spec() {
        return spec(defaultSpecId);
    }

    public PartitionSpec spec(int id) {
        for (PartitionSpec spec : specs) {
            if (spec.id() == id) {
                return spec;
            }
        }
        throw new NoSuchElementException("No partition spec has the id " + id);
    }

    public SortSpec sortOrder() {
        return sortOrders.stream()
                .filter(order -> order.id() == defaultSortOrderId)
                .findFirst()
                .orElseThrow();
    }
}
