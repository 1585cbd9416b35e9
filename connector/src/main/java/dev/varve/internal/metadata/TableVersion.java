package dev.varve.internal.metadata;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A table after one commit: the content of a version file. It holds no history.
 *
 * @param readerFeatures the features that a reader must support; otherwise it must refuse the table
 * @param writerFeatures the features that a writer must support; otherwise it must not write
 * @param committedAt in microseconds; rises strictly from version to version
 * @param generation the version that created or replaced the table, or last changed its time columns. Files that were
 *     written for one generation cannot be committed to another.
 * @param exports by name, the snapshots whose files an export still uses
 * @param orphanFence absent if the program that wrote this version does not store the fence
 */
public record TableVersion(
        int formatVersion,
        List<String> readerFeatures,
        List<String> writerFeatures,
        String uuid,
        long version,
        String commitUuid,
        long committedAt,
        long generation,
        TableDefinition definition,
        Map<String, Ref> refs,
        Map<String, Snapshot> exports,
        @Nullable OrphanFence orphanFence) {

    public static final String MAIN = "main";
    public static final int FORMAT_VERSION = 1;

    public TableVersion {
        readerFeatures = List.copyOf(readerFeatures);
        writerFeatures = List.copyOf(writerFeatures);
        Objects.requireNonNull(uuid);
        Objects.requireNonNull(commitUuid);
        refs = Collections.unmodifiableMap(new TreeMap<>(refs));
        exports = Collections.unmodifiableMap(new TreeMap<>(exports));
        VersionInvariants.check(version, definition, refs, exports);
    }

    public TableStructure structure() {
        return definition.structure();
    }

    /**
     * The structure with which to read a ref. A branch uses the table's current structure. A tag, or a branch of
     * another generation, uses the schema and the time columns of its snapshot.
     */
    public TableStructure structure(Ref ref) {
        TableStructure current = structure();
        Snapshot snapshot = ref.snapshot();
        if (ref.kind() == Ref.Kind.BRANCH && fits(snapshot)) {
            return current;
        }
        return new TableStructure(
                current.schemas(),
                snapshot.schemaId(),
                current.specs(),
                current.defaultSpecId(),
                current.sortOrders(),
                current.defaultSortOrderId(),
                snapshot.timeColumns());
    }

    /**
     * Whether the current definition applies to a snapshot: the snapshot is of the current generation, or has no rows.
     */
    public boolean fits(Snapshot snapshot) {
        return snapshot.generation() == generation || snapshot.summary().totalRows() == 0;
    }

    /** By name, the snapshots of the branches to which the current definition applies. */
    public Map<String, Snapshot> currentBranches() {
        Map<String, Snapshot> branches = new TreeMap<>();
        refs.forEach((name, ref) -> {
            if (ref.kind() == Ref.Kind.BRANCH && fits(ref.snapshot())) {
                branches.put(name, ref.snapshot());
            }
        });
        return branches;
    }

    public Map<String, String> properties() {
        return definition.properties();
    }

    public Optional<Snapshot> snapshot(String ref) {
        return Optional.ofNullable(refs.get(ref)).map(Ref::snapshot);
    }

    public Snapshot main() {
        return snapshot(MAIN).orElseThrow();
    }

    /** The snapshot that this version's commit made, on whichever branch. A commit that only changes refs makes none. */
    public Optional<Snapshot> committedSnapshot() {
        return refs.values().stream()
                .map(Ref::snapshot)
                .filter(snapshot -> snapshot.id() == version)
                .findFirst();
    }

    /** The transactions of the main branch. */
    public Map<String, Long> transactions() {
        return main().transactions();
    }

    /** Refuses a table that only a later release may write to. */
    public void checkWritable(String location) {
        Features.checkWritable(writerFeatures, location);
    }

    /** Whether a catalog's database decides the commit that follows this version. */
    public boolean isCommittedByCatalog() {
        return writerFeatures.contains(Features.CATALOG_COMMITS);
    }
}
