package dev.varve.internal.commit;

import dev.varve.VarveException;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.Features;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.OrphanFence;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.metadata.SnapshotSummary.ChangedRows;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.manifests.ManifestDraft;
import dev.varve.internal.metadata.manifests.ManifestFile;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.storage.VersionPublisher;
import dev.varve.internal.table.RefErrors;
import dev.varve.internal.types.Micros;
import dev.varve.internal.types.Schema;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the next version during one attempt to commit. It starts as a copy of the newest version. */
public final class VersionBuilder {
    private final TableStore store;
    private final @Nullable TableVersion base;
    private final @Nullable TableVersion head;
    private final CommitContext context;
    private final StagedManifests staged;
    private final boolean readUntouchedRows;
    private final long version;
    private final long time;
    private final Map<String, Ref> refs = new HashMap<>();
    private final Map<String, Snapshot> exports = new HashMap<>();
    private final Map<Integer, Schema> schemas = new TreeMap<>();
    private final Set<String> readerFeatures = new TreeSet<>();
    private @Nullable TableDefinition definition;
    private OrphanFence orphanFence = OrphanFence.NONE;
    private long generation;

    VersionBuilder(
            TableStore store,
            @Nullable TableVersion base,
            @Nullable TableVersion head,
            CommitContext context,
            StagedManifests staged,
            boolean readUntouchedRows) {
        this.store = store;
        this.base = base;
        this.head = head;
        this.context = context;
        this.staged = staged;
        this.readUntouchedRows = readUntouchedRows;
        long now = Micros.of(Instant.now());
        version = head == null ? 0 : head.version() + 1;
        time = Math.max(now, head == null ? 0 : head.committedAt() + 1);
        if (head != null) {
            readerFeatures.addAll(head.readerFeatures());
            refs.putAll(head.refs());
            exports.putAll(head.exports());
            generation = head.generation();
            orphanFence = OrphanFence.at(head);
            definition = head.definition();
            head.structure().schemas().forEach(this::offerSchema);
        }
    }

    public TableStore store() {
        return store;
    }

    /** The version that the statement read. */
    public TableVersion base() {
        return Objects.requireNonNull(base);
    }

    /** The version that this one will follow. */
    public TableVersion head() {
        return Objects.requireNonNull(head);
    }

    public CommitContext context() {
        return context;
    }

    StagedManifests staged() {
        return staged;
    }

    /** See {@link Footprint#readUntouchedRows}. */
    boolean readUntouchedRows() {
        return readUntouchedRows;
    }

    public TableDefinition definition() {
        return Objects.requireNonNull(definition);
    }

    /** Sets the definition. It never lowers an id counter, because commits after the base may have taken more ids. */
    public void define(TableDefinition given) {
        TableStructure structure = given.structure();
        IdCounters counters = given.counters();
        if (definition != null) {
            readerFeatures.addAll(Features.toReadAcross(definition.structure().schema(), structure.schema()));
        }
        IdCounters current = definition == null ? counters : definition.counters();
        structure.schemas().forEach(this::offerSchema);
        if (!structure.schema().equals(schemas.get(structure.currentSchemaId()))) {
            throw new IllegalArgumentException("two schemas have the id " + structure.currentSchemaId());
        }
        definition = given.with(new IdCounters(
                Math.max(current.lastFieldId(), counters.lastFieldId()),
                Math.max(current.lastPartitionFieldId(), counters.lastPartitionFieldId()),
                Math.max(current.nextFragmentId(), counters.nextFragmentId()),
                Math.max(current.nextRowId(), counters.nextRowId())));
    }

    public void checkWritable() {
        store.checkWritable(isSingleWriter());
    }

    VersionPublisher publisher() {
        return store.publisher(isSingleWriter());
    }

    /**
     * Whether the old or the new definition sets {@code single-writer}. This lets both the commit that sets the
     * property and the commit that unsets it run on storage that needs it.
     */
    private boolean isSingleWriter() {
        return TableSettings.of(definition()).singleWriter()
                || (head != null && TableSettings.of(head.definition()).singleWriter());
    }

    /** Starts a new generation. Statements that began under the previous definition can then no longer commit. */
    public void beginGeneration() {
        generation = version;
    }

    public void raiseOrphanFence(long cutoff) {
        orphanFence = orphanFence.raisedTo(cutoff);
    }

    /** Fails if one of the commit's new files was deleted, or may be deleted by an orphan removal. */
    void checkNewFiles(Collection<String> paths) {
        if (head == null) {
            NewFileCheck.checkNewTable(store, paths);
        } else {
            NewFileCheck.checkFence(store, orphanFence, paths);
        }
    }

    /**
     * Fails if the newest version is append-only. It ignores this commit's own definition, so a commit cannot lift the
     * protection and remove rows at once.
     */
    public void checkRowsMayChange(String action) {
        ProtectingProperties.of(head().definition())
                .checkRowsMayChange(store.paths().root(), action);
    }

    /** Records the reader features that files written under the current definition may need. */
    public void announceFeaturesOfNewFiles() {
        readerFeatures.addAll(Features.toReadFilesOf(definition().structure().schema()));
    }

    void announceFeaturesOf(FragmentFiles files) {
        readerFeatures.addAll(Features.toRead(files));
    }

    /** Makes a schema available to the new version, which keeps it only if a ref or an export needs it. */
    public void offerSchema(Schema schema) {
        schemas.putIfAbsent(schema.id(), schema);
    }

    public Map<String, Ref> refs() {
        return refs;
    }

    public Map<String, Snapshot> exports() {
        return exports;
    }

    /** The current snapshot of a branch. */
    public Snapshot branch(String name) {
        Ref ref = refs.get(name);
        if (ref == null || ref.kind() != Ref.Kind.BRANCH) {
            throw RefErrors.absent(store, head(), name, Ref.Kind.BRANCH);
        }
        return ref.snapshot();
    }

    /** Builds a manifest's record for this version, and assigns ids to its added fragments and rows. */
    ManifestFile list(ManifestDraft draft) {
        TableDefinition before = definition();
        definition = before.with(draft.advance(before.counters()));
        return draft.listed(version, time, before.counters());
    }

    /** Moves a branch to a new snapshot, under the definition as it now stands. */
    void advance(
            String branch,
            OperationKind operation,
            boolean rowsChanged,
            @Nullable FileRef manifestList,
            SnapshotSummary summary,
            Map<String, Long> transactions) {
        TableStructure structure = definition().structure();
        Long parent = head == null ? null : branch(branch).id();
        refs.put(
                branch,
                new Ref(
                        Ref.Kind.BRANCH,
                        new Snapshot(
                                version,
                                parent,
                                structure.currentSchemaId(),
                                generation,
                                structure.timeColumns(),
                                time,
                                operation.storedName(),
                                rowsChanged,
                                manifestList,
                                summary,
                                transactions)));
    }

    /** Moves a branch to a new snapshot that has the manifests of {@code content}. */
    public void advanceTo(String branch, OperationKind operation, Snapshot content, Map<String, Long> transactions) {
        Snapshot from = branch(branch);
        long rows = content.summary().totalRows();
        long growth = rows - from.summary().totalRows();
        SnapshotSummary summary = new SnapshotSummary(
                context.applicationId(),
                new ChangedRows(Math.max(0, growth), 0, Math.max(0, -growth), 0),
                rows,
                content.summary().totalFragments(),
                List.of(),
                false,
                context.note());
        advance(
                branch,
                operation,
                !Objects.equals(from.manifestList(), content.manifestList()),
                content.manifestList(),
                summary,
                transactions);
    }

    private List<String> writerFeatures() {
        Set<String> features = new TreeSet<>(Features.toWrite(definition()));
        if (store.registration().keepsOtherWritersOut()) {
            features.add(Features.CATALOG_COMMITS);
        }
        return List.copyOf(features);
    }

    TableVersion build() {
        TableStructure structure = definition().structure();
        Set<Integer> needed = Stream.concat(refs.values().stream().map(Ref::snapshot), exports.values().stream())
                .map(Snapshot::schemaId)
                .collect(Collectors.toCollection(HashSet::new));
        needed.add(structure.currentSchemaId());
        needed.add(structure.lastSchemaId());
        List<Schema> kept = schemas.values().stream()
                .filter(schema -> needed.contains(schema.id()))
                .toList();
        return new TableVersion(
                TableVersion.FORMAT_VERSION,
                List.copyOf(readerFeatures),
                writerFeatures(),
                head == null ? UUID.randomUUID().toString() : head.uuid(),
                version,
                UUID.randomUUID().toString(),
                time,
                generation,
                definition()
                        .with(new TableStructure(
                                kept,
                                structure.currentSchemaId(),
                                structure.specs(),
                                structure.defaultSpecId(),
                                structure.sortOrders(),
                                structure.defaultSortOrderId(),
                                structure.timeColumns())),
                refs,
                exports,
                orphanFence);
    }

    /** The error for an attempt to change the definition on a branch other than main. */
    public VarveException notOnMain(String action) {
        return VarveException.of(
                "VARVE_INVALID_REF",
                "The table at " + store().paths().root() + " cannot be " + action + " through the branch '"
                        + context().ref() + "': all branches share one definition.",
                "Do it on main.");
    }
}
