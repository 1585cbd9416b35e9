package dev.varve.internal.metadata;

import static dev.varve.internal.errors.FileErrors.require;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Checks the format's rules for a version, both before it is written and after it is read. */
final class VersionInvariants {
    private static final int MAX_NESTING = 100;

    private VersionInvariants() {}

    static void check(long version, TableDefinition definition, Map<String, Ref> refs, Map<String, Snapshot> exports) {
        TableStructure structure = definition.structure();
        Objects.requireNonNull(definition.counters());
        Set<Integer> schemaIds = distinct(structure.schemas().stream().map(Schema::id));
        require(schemaIds.contains(structure.currentSchemaId()), "the current schema is absent");
        require(
                distinct(structure.specs().stream().map(PartitionSpec::id)).contains(structure.defaultSpecId()),
                "the default partition spec is absent");
        require(
                distinct(structure.sortOrders().stream().map(SortSpec::id)).contains(structure.defaultSortOrderId()),
                "the default sort order is absent");
        structure.schemas().forEach(schema -> checkFields(schema.fields(), new HashSet<>(), 1));
        require(
                distinct(structure.schema().fields().stream().map(Field::id))
                        .containsAll(structure.timeColumns().fieldIds()),
                "a time column is not in the schema");

        require(
                definition.constraints().stream()
                        .flatMap(constraint -> constraint.fields().stream())
                        .allMatch(id -> structure.schema().find(id).isPresent()),
                "a constraint reads a field that is not in the schema");
        UniqueKey key = definition.uniqueKey();
        require(
                key == null
                        || (!key.fields().isEmpty()
                                && key.determines(structure.spec())
                                && distinct(structure.schema().fields().stream().map(Field::id))
                                        .containsAll(key.columns())),
                "the unique key does not fit the schema or the partitioning");

        Ref main = refs.get(TableVersion.MAIN);
        require(main != null && main.kind() == Ref.Kind.BRANCH, "there is no main branch");
        Stream.concat(refs.values().stream().map(Ref::snapshot), exports.values().stream())
                .forEach(snapshot -> {
                    require(snapshot.id() >= 0 && snapshot.id() <= version, "a snapshot is newer than the version");
                    require(schemaIds.contains(snapshot.schemaId()), "a snapshot's schema is absent");
                });
    }

    private static void checkFields(List<Field> fields, Set<Integer> seen, int depth) {
        for (Field field : fields) {
            require(depth <= MAX_NESTING, "types are nested more than " + MAX_NESTING + " deep");
            require(field.name() != null && field.type().kind() != null, "a field has no name or no type");
            require(
                    field.id() >= 0 && !MetadataField.isReserved(field.id()) && seen.add(field.id()),
                    "a field id is out of range or used twice");
            checkFields(field.type().children(), seen, depth + 1);
        }
    }

    private static Set<Integer> distinct(Stream<Integer> ids) {
        Set<Integer> seen = new HashSet<>();
        ids.forEach(id -> require(seen.add(id), "an id is used twice"));
        return seen;
    }
}
