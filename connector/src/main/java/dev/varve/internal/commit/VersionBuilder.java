package dev.varve.internal.commit;

import dev.varve.internal.metadata.SnapshotSummary.ChangedRows;
import dev.varve.VarveException;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.config.TableSettings;
import dev.varve.internal.metadata.Features;
import dev.varve.internal.metadata.FileRef;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.OrphanFence;
import dev.varve.internal.metadata.Ref;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.SnapshotSummary;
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

/** The version that one attempt to commit is building. It starts as a copy of the newest. */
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
            head.layout().schemas().forEach(this::offerSchema);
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

    /** Sets the definition. No counter falls, since commits after the base may have drawn on them. */
    public void define(TableStructure layout, Map<String, String> properties, IdCounters counters) {
        if (definition != null) {
            readerFeatures.addAll(Features.toReadAcross(definition.layout().schema(), layout.schema()));
        }
        IdCounters current = definition == null ? counters : definition.counters();
        layout.schemas().forEach(this::offerSchema);
        if (!layout.schema().equals(schemas.get(layout.currentSchemaId()))) {
            throw new IllegalArgumentException("two schemas have the id " + layout.currentSchemaId());
        }
        definition = new TableDefinition(
                layout,
                properties,
                new IdCounters(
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

    /** The commit that sets the promise is covered by it, and so is the one that withdraws it. */
    private boolean isSingleWriter() {
        return TableSettings.of(definition()).singleWriter()
                || (head != null && TableSettings.of(head.definition()).singleWriter());
    }

    /** Makes every file that is being written for the previous definition uncommittable. */
    public void beginGeneration() {
        generation = version;
    }

    public void raiseOrphanFence(long cutoff) {
        orphanFence = orphanFence.raisedTo(cutoff);
    }

    /** Fails unless the files that this version is the first to name are safe from deletion. */
    void checkNewFiles(Collection<String> paths) {
        if (head == null) {
            NewFileCheck.checkNewTable(store, paths);
        } else {
            NewFileCheck.checkFence(store, orphanFence, paths);
        }
    }

    /** Refuses to remove or change rows if the newest version forbids it, whatever definition this one brings. */
    public void checkRowsMayChange(String action) {
        ProtectingProperties.of(head().definition())
                .checkRowsMayChange(store.paths().root(), action);
    }

    /** Announces the features that files written under the definition, as it now stands, may use. */
    public void announceFeaturesOfNewFiles() {
        readerFeatures.addAll(Features.toReadFilesOf(definition().layout().schema()));
    }

    /** Keeps a schema if a ref turns out to need it. */
    public void offerSchema(Schema schema) {
        schemas.putIfAbsent(schema.id(), schema);
    }

    public Map<String, Ref> refs() {
        return refs;
    }

    public Map<String, Snapshot> exports() {
        return exports;
    }

    /** Where a branch is now. */
    public Snapshot branch(String name) {
        Ref ref = refs.get(name);
        if (ref == null || ref.kind() != Ref.Kind.BRANCH) {
            throw RefErrors.absent(store, head(), name, Ref.Kind.BRANCH);
        }
        return ref.snapshot();
    }

    /** Lists a manifest in this version, which numbers its added fragments. */
    ManifestFile list(ManifestDraft draft) {
        TableDefinition before = definition();
        definition = new TableDefinition(before.layout(), before.properties(), draft.advance(before.counters()));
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
        TableStructure layout = definition().layout();
        Long parent = head == null ? null : branch(branch).id();
        refs.put(
                branch,
                new Ref(
                        Ref.Kind.BRANCH,
                        new Snapshot(
                                version,
                                parent,
                                layout.currentSchemaId(),
                                generation,
                                layout.timeColumns(),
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
                false);
        advance(
                branch,
                operation,
                !Objects.equals(from.manifestList(), content.manifestList()),
                content.manifestList(),
                summary,
                transactions);
    }

    TableVersion build() {
        TableStructure layout = definition().layout();
        Set<Integer> needed = Stream.concat(refs.values().stream().map(Ref::snapshot), exports.values().stream())
                .map(Snapshot::schemaId)
                .collect(Collectors.toCollection(HashSet::new));
        needed.add(layout.currentSchemaId());
        needed.add(layout.lastSchemaId());
        List<Schema> kept = schemas.values().stream()
                .filter(schema -> needed.contains(schema.id()))
                .toList();
        return new TableVersion(
                TableVersion.FORMAT_VERSION,
                List.copyOf(readerFeatures),
                head == null ? List.of() : head.writerFeatures(),
                head == null ? UUID.randomUUID().toString() : head.uuid(),
                version,
                UUID.randomUUID().toString(),
                time,
                generation,
                new TableDefinition(
                        new TableStructure(
                                kept,
                                layout.currentSchemaId(),
                                layout.specs(),
                                layout.defaultSpecId(),
                                layout.sortOrders(),
                                layout.defaultSortOrderId(),
                                layout.timeColumns()),
                        definition().properties(),
                        definition().counters()),
                refs,
                exports,
                orphanFence);
    }

    /** The refusal of a change to the definition that came through a branch other than main. */
    public VarveException notOnMain(String action) {
        return VarveException.of(
                "VARVE_INVALID_REF",
                "The table at " + store().paths().root() + " cannot be " + action + " through the branch '"
                        + context().ref() + "': all branches share one definition.",
                "Do it on main.");
    }
}
