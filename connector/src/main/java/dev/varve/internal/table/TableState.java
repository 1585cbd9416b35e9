package dev.varve.internal.table;

import dev.varve.VarveException;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionHistory;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table. A query uses the same state from start to end.
 *
 * @param name how messages refer to the table
 * @param ref the branch or tag being read
 * @param pinned whether the user asked for this particular version. A pinned state cannot be written to.
 * @param schemaChange the schema change that the statement will commit. The state's schema already includes it.
 */
public record TableState(
        String name,
        TableStore store,
        TableVersion version,
        String ref,
        boolean pinned,
        @Nullable SchemaChange schemaChange) {
    public TableState(String name, TableStore store, TableVersion version, String ref, boolean pinned) {
        this(name, store, version, ref, pinned, null);
    }

    public static TableState latest(String name, TableStore store) {
        return new TableState(name, store, store.latest(), TableVersion.MAIN, false);
    }

    public TableDefinition definition() {
        return schemaChange == null ? version.definition() : schemaChange.after();
    }

    public TableState with(@Nullable SchemaChange change) {
        return new TableState(name, store, version, ref, pinned, change);
    }

    /** Whether both follow the same branch of the same table, at whatever version. */
    public boolean followsSameBranch(TableState other) {
        return !pinned
                && !other.pinned
                && ref.equals(other.ref)
                && version.uuid().equals(other.version.uuid())
                && store.paths().equals(other.store.paths());
    }

    public Snapshot snapshot() {
        return version.snapshot(ref)
                .orElseThrow(() -> VarveException.of(
                        "VARVE_NO_SUCH_REF",
                        name + " has no branch or tag '" + ref + "' at version " + version.version() + ".",
                        "Use one of " + new TreeSet<>(version.refs().keySet()) + "."));
    }

    /** A tag keeps the schema and time columns that it was created with. A branch uses the table's current ones. */
    public TableStructure structure() {
        Ref found = version.refs().get(ref);
        return found == null || schemaChange != null ? definition().structure() : version.structure(found);
    }

    public Schema schema() {
        return structure().schema();
    }

    public TableState refreshed() {
        return at(requireSameTable(pinned ? version : store.latest()));
    }

    /** As {@link #refreshed}, by {@link TableStore#glanceAtLatest}. */
    public TableState refreshedAtAGlance() {
        return at(requireSameTable(pinned ? version : store.glanceAtLatest().orElseGet(store::latest)));
    }

    /** Reads the versions that lead up to this one. */
    public VersionHistory history() {
        return store.history(version);
    }

    private TableVersion requireSameTable(TableVersion latest) {
        if (!latest.uuid().equals(version.uuid())) {
            throw TableStore.replaced(store.paths().root());
        }
        return latest;
    }

    public TableState at(TableVersion other) {
        return new TableState(name, store, other, ref, pinned);
    }

    public TableState on(String otherRef) {
        TableState state = new TableState(name, store, version, otherRef, pinned, schemaChange);
        state.snapshot();
        return state;
    }

    /** The state at a version number, or at the branch or tag of that name. */
    public TableState asOf(String numberOrRef) {
        String text = numberOrRef.strip();
        return text.matches("-?\\d{1,18}")
                ? new TableState(name, store, history().read(Long.parseLong(text)), ref, true)
                : new TableState(name, store, version, text, true).on(text);
    }

    public TableState asOf(long micros) {
        return new TableState(
                name, store, micros < version.committedAt() ? history().asOf(micros) : store.asOf(micros), ref, true);
    }

    /**
     * The state at a snapshot, on whichever branch it was committed. If that version made no snapshot, the result is
     * the current ref at that version.
     */
    public TableState atSnapshot(long id) {
        Optional<String> holder = refHolding(version, id);
        if (holder.isPresent() && id < store.floor()) {
            return asOf(holder.get());
        }
        TableVersion then = store.read(id);
        return new TableState(name, store, then, refHolding(then, id).orElse(ref), true);
    }

    private static Optional<String> refHolding(TableVersion version, long snapshotId) {
        return version.refs().entrySet().stream()
                .filter(each -> each.getValue().snapshot().id() == snapshotId)
                .map(Map.Entry::getKey)
                .findFirst();
    }

    public TableState requireWritable() {
        if (pinned || isTag()) {
            throw VarveException.of(
                    "VARVE_READ_ONLY",
                    "Cannot write to a past version or a tag of " + name + ".",
                    "Write to the table itself, or to a branch.");
        }
        store.checkWritable(version);
        return this;
    }

    /**
     * Returns the column unchanged, except that {@code _insert_time} gets the type of the table's declared insert-time
     * column, if there is one.
     */
    public Field typed(Field column) {
        Integer declared = structure().timeColumns().insert();
        return column.id() == MetadataField.INSERT_TIME.id() && declared != null
                ? column.withType(schema().field(declared).type())
                : column;
    }

    /** The ids of the top-level columns that a filter tests, metadata columns included. */
    public Set<Integer> columnsOf(Filter filter) {
        return filter.fieldIds().stream()
                .map(id -> schema().path(id).stream().findFirst().map(Field::id).orElse(id))
                .collect(Collectors.toSet());
    }

    public FragmentListing list(ScanScope scope) {
        return FragmentListing.of(store, snapshot(), scope);
    }

    private boolean isTag() {
        Ref found = version.refs().get(ref);
        return found != null && found.kind() == Ref.Kind.TAG;
    }

    private List<Object> identity() {
        return List.of(
                store.paths().root(),
                version.uuid(),
                version.version(),
                ref,
                pinned,
                Optional.ofNullable(schemaChange));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableState state && identity().equals(state.identity());
    }

    @Override
    public int hashCode() {
        return identity().hashCode();
    }
}
