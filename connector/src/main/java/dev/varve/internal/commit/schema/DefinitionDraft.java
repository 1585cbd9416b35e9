package dev.varve.internal.commit.schema;

import dev.varve.internal.config.ColumnRoles;
import dev.varve.internal.config.SearchColumns;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.CheckConstraint;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.SortSpec;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.table.TablePartitionSpace;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The columns, partitioning, properties, constraints and key of a new or changed definition, before they are validated and given ids.
 *
 * @param defaultEventTime the id of the event-time column if no property names one
 */
record DefinitionDraft(
        List<Field> columns,
        int lastFieldId,
        BoundPartitionTerms partitioning,
        Map<String, String> properties,
        List<CheckConstraint> constraints,
        @Nullable UniqueKey key,
        @Nullable Integer defaultEventTime) {

    /**
     * Validates the properties and builds the definition. It keeps the schemas, specs and sort orders of {@code base},
     * and adds any new ones.
     */
    TableDefinition applyTo(TableDefinition base) {
        ColumnRoles roles = ColumnRoles.resolve(columns, properties, defaultEventTime);
        checkSearchColumns(base);
        IdCounters counters = base.counters();
        List<Schema> schemas = new ArrayList<>(base.structure().schemas());
        List<PartitionSpec> specs = new ArrayList<>(base.structure().specs());
        List<SortSpec> orders = new ArrayList<>(base.structure().sortOrders());
        List<PartitionField> fields = partitioning.withIds(specs, counters.lastPartitionFieldId());
        int schemaId = findOrAdd(schemas, Schema::id, id -> new Schema(id, columns));
        int specId = findOrAdd(specs, PartitionSpec::id, id -> new PartitionSpec(id, fields));
        int orderId = findOrAdd(orders, SortSpec::id, id -> new SortSpec(id, roles.sortOrder()));
        int lastPartitionFieldId =
                fields.stream().mapToInt(PartitionField::id).reduce(counters.lastPartitionFieldId(), Math::max);
        TableDefinition definition = new TableDefinition(
                new TableStructure(schemas, schemaId, specs, specId, orders, orderId, roles.timeColumns()),
                properties,
                constraints,
                key,
                new IdCounters(lastFieldId, lastPartitionFieldId, counters.nextFragmentId(), counters.nextRowId()));
        // Building the partition space parses every setting, and fails if one is invalid.
        TablePartitionSpace.of(definition);
        return definition;
    }

    /** A value that was invalid already is let through, so that it does not stand in the way of other changes. */
    private void checkSearchColumns(TableDefinition base) {
        String listed = properties.get(TableProperties.SEARCH_COLUMNS);
        if (listed != null
                && (!listed.equals(base.properties().get(TableProperties.SEARCH_COLUMNS))
                        || !SearchColumns.fieldIds(base).isEmpty())) {
            SearchColumns.check(columns, listed);
        }
    }

    /**
     * Returns the id of the element of {@code known} that equals the wanted one. If there is none, it adds the wanted
     * one with the next id.
     */
    private static <T> int findOrAdd(List<T> known, ToIntFunction<T> idOf, IntFunction<T> wanted) {
        int next = 0;
        for (T candidate : known) {
            int id = idOf.applyAsInt(candidate);
            if (candidate.equals(wanted.apply(id))) {
                return id;
            }
            next = Math.max(next, id + 1);
        }
        known.add(wanted.apply(next));
        return next;
    }
}
