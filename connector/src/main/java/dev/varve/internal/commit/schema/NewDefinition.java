package dev.varve.internal.commit.schema;

import dev.varve.internal.config.KeyProperties;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.types.Field;
import java.util.List;
import java.util.Map;

/**
 * Builds the definition of a new or replaced table. It ignores the ids of the given columns, and assigns new ones at
 * every depth.
 */
public final class NewDefinition {
    /** Partition field ids start at 1000 as Iceberg's do, so an export can keep them. */
    private static final TableDefinition BLANK = new TableDefinition(
            new TableStructure(List.of(), -1, List.of(), -1, List.of(), -1, new TimeColumns(null, null, null)),
            Map.of(),
            List.of(),
            null,
            new IdCounters(0, 999, 0, 0));

    private NewDefinition() {}

    public static TableDefinition create(
            List<Field> columns, List<PartitionTerm> partitioning, Map<String, String> properties) {
        return replace(BLANK, columns, partitioning, properties);
    }

    /**
     * Like {@link #create}, but continues the ids of {@code old}. It keeps the old schemas, specs and sort orders, so
     * that the table's history stays readable.
     */
    public static TableDefinition replace(
            TableDefinition old,
            List<Field> columns,
            List<PartitionTerm> partitioning,
            Map<String, String> properties) {
        FieldIds ids = new FieldIds(old.counters().lastFieldId());
        List<Field> fields = ids.assign(columns);
        SchemaRules.check(fields);
        BoundPartitionTerms resolved = BoundPartitionTerms.resolve(fields, partitioning);
        Map<String, String> stored = TableProperties.canonical(properties, fields);
        UniqueKey key = KeyProperties.read(fields, resolved.fields(), stored).orElse(null);
        return new DefinitionDraft(fields, ids.last(), resolved, stored, List.of(), key, resolved.timeSource())
                .applyTo(old);
    }
}
