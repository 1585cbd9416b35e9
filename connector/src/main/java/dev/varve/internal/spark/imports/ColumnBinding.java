package dev.varve.internal.spark.imports;

import dev.varve.internal.data.imported.ImportedTypes;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.metadata.ImportMapping.Name;
import dev.varve.internal.metadata.ImportMapping.Rebase;
import dev.varve.internal.spark.catalyst.CalendarSettings;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.spark.session.ColumnReferences;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Says which column of a source file supplies each column of the table.
 *
 * @param columnsToCheck the ids of the columns whose values must be read to check that the table can hold them
 */
record ColumnBinding(ImportMapping mapping, Set<Integer> columnsToCheck) {
    /**
     * Matches by name, in any letter case, and refuses a file whose values the table could not hold.
     *
     * @param nameOf gives the source's current name for a stored column or member; empty to ignore it
     * @param constants by field id, the values that the source gives for all of the file's rows
     */
    static ColumnBinding of(
            String path,
            List<ParquetField> stored,
            List<Field> columns,
            Function<ParquetField, Optional<String>> nameOf,
            Map<Integer, Value> constants,
            Rebase rebase) {
        Matcher matcher = new Matcher(
                path, nameOf, constants, !CalendarSettings.settled(rebase).equals(rebase));
        List<Name> names = matcher.members(stored, columns, List.of());
        Map<Integer, Value> present = new HashMap<>(constants);
        present.values().removeIf(Value::isNull);
        present.keySet().stream()
                .filter(id ->
                        ValueRules.limitsLength(new Schema(0, columns).field(id).type()))
                .forEach(matcher.columnsToCheck::add);
        return new ColumnBinding(new ImportMapping(names, present, rebase), matcher.columnsToCheck);
    }

    /** The ids of the columns that the file gives values for. */
    List<Integer> fields() {
        return Stream.concat(mapping.names().stream().map(Name::id), mapping.constants().keySet().stream())
                .sorted()
                .toList();
    }

    private static final class Matcher {
        private final String source;
        private final Function<ParquetField, Optional<String>> nameOf;
        private final Map<Integer, Value> constants;
        private final boolean calendarUnknown;
        private final Set<Integer> columnsToCheck = new HashSet<>();

        Matcher(
                String source,
                Function<ParquetField, Optional<String>> nameOf,
                Map<Integer, Value> constants,
                boolean calendarUnknown) {
            this.source = source;
            this.nameOf = nameOf;
            this.constants = constants;
            this.calendarUnknown = calendarUnknown;
        }

        List<Name> members(List<ParquetField> stored, List<Field> wanted, List<Field> parents) {
            Map<Integer, Name> names = new LinkedHashMap<>();
            for (ParquetField member : stored) {
                Optional<String> name = nameOf.apply(member);
                // A field of the type UNKNOWN holds only NULL, so it is treated as absent.
                if (name.isPresent() && !member.isAnnotated("UNKNOWN")) {
                    Field field = Schema.named(wanted, name.get())
                            .orElseThrow(() -> ImportErrors.noSuchColumn(source, quotedPath(parents, name.get())));
                    if (!constants.containsKey(field.id())
                            && field.type().kind() != Type.Kind.VOID
                            && names.put(field.id(), match(member, field, parents)) != null) {
                        throw ImportErrors.mismatch(
                                source, "it has two columns for " + quotedPath(parents, field.name()));
                    }
                }
            }
            for (Field field : wanted) {
                if (field.required()
                        && !names.containsKey(field.id())
                        && constants.getOrDefault(field.id(), Value.ofNull()).isNull()) {
                    throw ImportErrors.mismatch(
                            source, "it has no value for " + quotedPath(parents, field.name()) + ", which is NOT NULL");
                }
            }
            return List.copyOf(names.values());
        }

        private Name match(ParquetField stored, Field field, List<Field> parents) {
            Type type = field.type();
            if (type.isNested() ? ImportedTypes.of(stored).kind() != type.kind() : !ImportedTypes.fits(stored, type)) {
                throw ImportErrors.wrongType(source, quotedPath(parents, field.name()), ImportedTypes.of(stored), type);
            }
            List<Field> path = Stream.concat(parents.stream(), Stream.of(field)).toList();
            boolean repeated = stored.column() != null && stored.column().getMaxRepetitionLevel() > 0;
            if ((field.required() && !stored.required())
                    || ValueRules.limitsLength(type)
                    || (calendarUnknown && repeated && type.isTime())) {
                columnsToCheck.add(path.get(0).id());
            }
            List<Name> children = type.kind() == Type.Kind.STRUCT
                    ? members(stored.children(), type.children(), path)
                    : IntStream.range(0, type.children().size())
                            .mapToObj(i -> match(
                                    stored.children().get(i), type.children().get(i), path))
                            .toList();
            return new Name(stored.name(), field.id(), children);
        }

        private static String quotedPath(List<Field> parents, String name) {
            return Stream.concat(parents.stream().map(Field::name), Stream.of(name))
                    .map(ColumnReferences::quote)
                    .collect(Collectors.joining("."));
        }
    }
}
