package dev.varve.internal.spark.catalog;

import dev.varve.VarveException;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.registry.Registry;
import dev.varve.internal.spark.systemtables.SystemTables;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * What a name refers to. A branch and a system table are named as if their table were a namespace.
 *
 * @param stored the options that Spark's own {@code CREATE TABLE} has stored with the table's name
 */
record ResolvedName(
        TableState table, Map<String, String> stored, Optional<String> branch, Optional<String> systemTable) {
    private static final String BRANCH_PREFIX = "branch_";

    /** Looks names up in one registry. It finds a table's newest version with {@code newest}. */
    record Finder(
            Registry registry,
            Function<List<String>, String> display,
            Function<TableStore, Optional<TableVersion>> newest) {

        /**
         * A table wins over a branch or system table of the same name. But it can take many requests to find that a
         * table is absent, so an unlikely table is looked for last.
         */
        Optional<ResolvedName> any(List<String> name) {
            if (!mayBePart(name) || registry.wasTable(name)) {
                return table(name).or(() -> part(name));
            }
            BooleanSupplier mayBeTable = registry.mayBeTable(name);
            Optional<ResolvedName> part = part(name);
            return part.isPresent() && !mayBeTable.getAsBoolean()
                    ? part
                    : table(name).or(() -> part);
        }

        Optional<ResolvedName> table(List<String> name) {
            return registry.find(name, newest)
                    .map(found -> new ResolvedName(
                            new TableState(
                                    display.apply(name),
                                    found.entry().store(),
                                    found.version(),
                                    TableVersion.MAIN,
                                    false),
                            found.entry().options(),
                            Optional.empty(),
                            Optional.empty()));
        }

        /** Finds a branch or a system table. The branch need not exist. */
        Optional<ResolvedName> part(List<String> name) {
            String last = Registry.last(name);
            return mayBePart(name)
                    ? table(Registry.parent(name))
                            .map(owner -> new ResolvedName(
                                    owner.table(),
                                    owner.stored(),
                                    branchIn(last),
                                    Optional.of(last).filter(SystemTables::exists)))
                    : Optional.empty();
        }
    }

    /** Whether the name has the form of a branch's or a system table's. */
    static boolean mayBePart(List<String> name) {
        return name.size() > 1
                && (branchIn(Registry.last(name)).isPresent() || SystemTables.exists(Registry.last(name)));
    }

    /** Adds the options that the name stands for to those of a statement. */
    Map<String, String> addOptionsTo(Map<String, String> given) {
        Map<String, String> all = new HashMap<>(given);
        branch.ifPresent(name -> add(all, "branch", name));
        stored.forEach((option, value) -> add(all, option, value));
        return all;
    }

    /** Returns the table, or fails if the name stands for only a part of it. */
    TableState wholeTable() {
        requireOwnName();
        if (!stored.isEmpty()) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "Cannot alter, replace or maintain the table through the name " + table.name()
                            + ", which has the options " + new TreeSet<>(stored.keySet())
                            + " and so may stand for only a part of it.",
                    "Call register_table to give " + table.store().paths().root() + " a name without options.");
        }
        return table;
    }

    /** Fails for a branch or a system table. */
    void requireOwnName() {
        if (branch.isPresent() || systemTable.isPresent()) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_STATEMENT",
                    "A branch or a system table of " + table.name()
                            + " cannot be dropped, altered, renamed or replaced by itself.",
                    "Name the table, whose columns and properties all branches share. To remove a branch, call delete_branch.");
        }
    }

    /** Keeps an option that is given twice under two keys, which differ in space. Option parsing checks that they agree. */
    private static void add(Map<String, String> options, String option, String value) {
        String key = option;
        while (options.containsKey(key)) {
            key += " ";
        }
        options.put(key, value);
    }

    private static Optional<String> branchIn(String name) {
        return Optional.of(name)
                .filter(text -> text.regionMatches(true, 0, BRANCH_PREFIX, 0, BRANCH_PREFIX.length()))
                .map(text -> text.substring(BRANCH_PREFIX.length()));
    }
}
