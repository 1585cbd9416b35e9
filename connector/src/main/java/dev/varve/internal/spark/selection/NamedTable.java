package dev.varve.internal.spark.selection;

import dev.varve.VarveException;
import dev.varve.internal.config.OptionUse;
import dev.varve.internal.config.Options;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.spark.catalyst.QueryLocal;
import dev.varve.internal.spark.session.Commits;
import dev.varve.internal.spark.session.Sessions;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;

/**
 * A table, together with the branch or version that its name selects.
 *
 * <p>Each part of the name becomes an option: {@code t.branch_b} becomes {@code branch}, and {@code VERSION AS OF}
 * becomes {@code versionAsOf}. One piece of code then checks these options against those of the statement, so that none
 * is silently ignored.
 *
 * @param state what the name referred to when Spark looked it up
 * @param stored the options that belong to the name
 * @param findsNewest whether this object must look for later commits itself, because Spark will not look the name up
 *     again
 */
public record NamedTable(TableState state, Options stored, boolean findsNewest) {
    private static final List<String> TIME_TRAVEL = List.of("versionAsOf", "timestampAsOf", "snapshot-id");

    /** The version of each table in the query being planned, so that all mentions of a table see the same version. */
    private static final QueryLocal<List<Object>, TableVersion> NEWEST = new QueryLocal<>();

    public static NamedTable of(SparkSession spark, TableState latest, Options stored, boolean findsNewest) {
        return new NamedTable(resolve(spark, WriteAuditPublish.forRead(spark, latest), stored), stored, findsNewest);
    }

    /** A table that Varve has just looked up itself, with no options. */
    public static NamedTable plain(TableState state) {
        return new NamedTable(state, Options.forRead(Map.of()), false);
    }

    /** Returns the same name at the newest version. */
    public NamedTable refreshed() {
        return isFixed() || !mayBeOutdated() ? this : new NamedTable(state.refreshedAtAGlance(), stored, false);
    }

    /**
     * Selects the rows or changes to read. Fails if the table no longer has the columns that Spark planned the read
     * with.
     */
    public Selection forRead(SparkSession spark, Map<String, String> given) {
        Selection selection = forMetadata(spark, given);
        TableState selected = selection.table();
        if (selected.pinned() && !selected.schema().equals(state.schema())) {
            throw VarveException.of(
                    "VARVE_UNSUPPORTED_OPTION",
                    "Cannot read that version of " + state.name() + " by an option: it had other columns.",
                    "Use VERSION AS OF.");
        } else if (!hasAllFields(selected.schema().fields(), state.schema().fields())) {
            throw columnsChanged();
        }
        return selection;
    }

    /** Selects the table for a read that does not depend on its columns. */
    public Selection forMetadata(SparkSession spark, Map<String, String> given) {
        Map<String, String> own = new HashMap<>(given);
        if (stored.text("timestampAsOf").isPresent()) {
            // Spark 4 has already made this option part of the name. It formats the time differently, so the two would
            // seem to conflict.
            own.keySet().removeIf("timestampAsOf"::equalsIgnoreCase);
        }
        Options options = Options.forRead(own).and(stored);
        return new Selection(resolve(spark, newest(), options), options, Sessions.zone(spark));
    }

    /**
     * Selects the target of an append or an overwrite. Spark has fitted the rows to the columns of {@link #state}, so a
     * newer version is used only if it has the same columns.
     */
    public Selection forWrite(SparkSession spark, Map<String, String> given) {
        TableState newest = newest();
        boolean fits = newest.schema().equals(state.schema())
                && newest.version().generation() == state.version().generation();
        return writable(spark, fits ? newest : state, Options.forWrite(given).and(stored));
    }

    /** Selects the target of an {@code UPDATE}, {@code DELETE}, {@code MERGE} or {@code TRUNCATE}. */
    public Selection forStatement(SparkSession spark, OptionUse use, Map<String, String> given) {
        state.requireWritable();
        Selection selection =
                writable(spark, newest(), Options.of(use, given).and(stored).requireSuitedTo(use));
        if (!selection.table().schema().equals(state.schema())) {
            throw columnsChanged();
        }
        return selection;
    }

    private static Selection writable(SparkSession spark, TableState table, Options options) {
        TableState target =
                options.text("branch").map(table::on).orElseGet(() -> WriteAuditPublish.forWrite(spark, table));
        return new Selection(target.requireWritable(), options, Sessions.zone(spark));
    }

    private boolean isFixed() {
        return state.pinned() || state.schemaChange() != null;
    }

    /**
     * Even a Spark version that looks names up again does so only once for a DataFrame, possibly long before it plans
     * the query. So a later commit by this process also makes the state outdated.
     */
    private boolean mayBeOutdated() {
        return findsNewest || Commits.isSuperseded(state.version());
    }

    /**
     * Returns the newest state while Spark plans a query. At other times, as when a stream starts, returns
     * {@link #state}.
     */
    private TableState newest() {
        List<Object> key = List.of(state.store().paths(), state.version().uuid(), findsNewest);
        return NEWEST.values()
                .filter(unused -> !isFixed())
                .map(versions -> versions.computeIfAbsent(
                        key, unused -> refreshed().state().version()))
                .filter(newest -> newest.version() > state.version().version())
                .map(state::at)
                .orElse(state);
    }

    /**
     * Applies the branch and time travel options. A state that is already pinned needs no time travel: these same
     * options pinned it, because {@link Options#and} does not let an option change.
     */
    private static TableState resolve(SparkSession spark, TableState table, Options options) {
        List<String> timeTravelOptions = TIME_TRAVEL.stream()
                .filter(name -> options.text(name).isPresent())
                .toList();
        if (timeTravelOptions.size() > 1) {
            throw conflictingVersions(table, String.join(" and ", timeTravelOptions));
        }
        Optional<String> branch = options.text("branch");
        TableState selected = table;
        if (!table.pinned()) {
            TableState start = branch.map(table::on).orElse(table);
            selected = options.text("versionAsOf")
                    .map(start::asOf)
                    .or(() -> options.time("timestampAsOf")
                            .map(time -> start.asOf(time.instantMicros(Sessions.zone(spark)))))
                    .or(() -> options.number("snapshot-id").stream()
                            .mapToObj(start::atSnapshot)
                            .findFirst())
                    .orElse(start);
        }
        if (branch.isEmpty() || branch.get().equals(selected.ref())) {
            return selected;
        }
        // A version number or a time can be combined with any branch. A ref or a snapshot id already determines the
        // rows, so it must agree with the branch.
        boolean namesRef =
                options.text("versionAsOf").filter(selected.ref()::equals).isPresent();
        boolean namesSnapshot = options.text("snapshot-id").isPresent();
        if (namesRef
                || (namesSnapshot
                        && selected.snapshot().id()
                                != selected.at(table.store().latest())
                                        .on(branch.get())
                                        .snapshot()
                                        .id())) {
            throw conflictingVersions(table, "branch and " + timeTravelOptions.get(0));
        }
        return namesSnapshot ? selected : selected.on(branch.get());
    }

    /** Whether all the planned columns and struct members still exist, with the same names and types. */
    private static boolean hasAllFields(List<Field> present, List<Field> planned) {
        return planned.stream()
                .allMatch(field -> present.stream()
                        .anyMatch(now -> now.name().equals(field.name())
                                && (now.required() || !field.required())
                                && (field.type().isNested()
                                        ? now.type().kind() == field.type().kind()
                                                && hasAllFields(
                                                        now.type().children(),
                                                        field.type().children())
                                        : now.type().equals(field.type()))));
    }

    private VarveException columnsChanged() {
        return VarveException.of(
                "VARVE_SCHEMA_CHANGED",
                "The columns of " + state.name()
                        + " are no longer those with which this DataFrame, view or statement was defined.",
                "Define it again.");
    }

    private static VarveException conflictingVersions(TableState table, String options) {
        return VarveException.of(
                "VARVE_CONFLICTING_OPTIONS",
                "The options " + options + " name different versions of " + table.name() + ".",
                "Give one of them.");
    }
}
