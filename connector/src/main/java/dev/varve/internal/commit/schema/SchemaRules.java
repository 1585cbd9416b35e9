package dev.varve.internal.commit.schema;

import dev.varve.VarveException;
import dev.varve.internal.config.ColumnNames;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Checks that a schema has no reserved or duplicate names, and that neither it nor any struct is empty. */
final class SchemaRules {
    private static final String CODE = "VARVE_INVALID_SCHEMA";

    private SchemaRules() {}

    static void check(List<Field> columns) {
        for (Field column : columns) {
            if (MetadataField.named(column.name()).isPresent()) {
                throw VarveException.of(
                        CODE,
                        "The name " + ColumnNames.quote(column.name())
                                + " belongs to a metadata column that every table has.",
                        "Give the column another name.");
            }
        }
        checkSiblings(columns, "");
    }

    private static void checkSiblings(List<Field> siblings, String parent) {
        String owner = parent.isEmpty() ? "The table" : "The struct " + parent;
        String noun = parent.isEmpty() ? "column" : "member";
        if (siblings.isEmpty()) {
            throw VarveException.of(CODE, owner + " has no " + noun + "s.", "Declare at least one " + noun + ".");
        }
        Map<String, String> seen = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Field field : siblings) {
            String name = ColumnNames.quote(field.name());
            String duplicate = seen.put(field.name(), name);
            if (duplicate != null) {
                throw VarveException.of(
                        CODE,
                        owner + " would have two " + noun + "s of one name: " + duplicate + " and " + name + ".",
                        "Choose names that differ in more than letter case.");
            }
            if (field.type().isNested()) {
                checkSiblings(field.type().children(), parent.isEmpty() ? name : parent + "." + name);
            }
        }
    }
}
