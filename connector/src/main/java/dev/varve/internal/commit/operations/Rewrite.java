package dev.varve.internal.commit.operations;

import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.SnapshotBuilder;
import dev.varve.internal.commit.VersionBuilder;
import dev.varve.internal.commit.conflicts.ConflictErrors;
import dev.varve.internal.commit.conflicts.Footprint;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.FragmentWithChanges;
import dev.varve.internal.metadata.manifests.ManifestEntry.Stamp;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Stores the same rows in other files. It keeps content versions and source hashes, so downstream jobs do not recompute
 * anything.
 */
public record Rewrite(List<Compaction> compactions, List<Fold> folds) implements Operation {

    /**
     * Replaces fragments by new ones that hold exactly their live rows.
     *
     * @param outputs the new fragments, whose files must hold the rows' lineage in hidden columns
     * @param laterChanges what statements did to the inputs after the compaction had read them, moved to the outputs.
     *     Each names its output by its index, and its files keep the data versions of those statements.
     */
    public record Compaction(List<LiveFragment> inputs, List<NewFragment> outputs, List<FragmentChange> laterChanges) {
        public Compaction(List<LiveFragment> inputs, List<NewFragment> outputs) {
            this(inputs, outputs, List.of());
        }
    }

    /**
     * Replaces a fragment's files while its rows keep their positions. Changes that other statements have committed
     * meanwhile are kept, and take precedence over the new files.
     *
     * @param files all files of the fragment after the fold, including those that it keeps. A data version of
     *     {@link DataFile#INHERITED} is replaced with the target's greatest data version.
     * @param stats by field id, for the columns that were rewritten
     */
    public record Fold(LiveFragment target, FragmentFiles files, Map<Integer, ColumnStats> stats) {}

    @Override
    public Optional<Footprint> footprint() {
        return compactions.isEmpty() ? Optional.empty() : Optional.of(Footprint.ofCompaction(inputs().toList()));
    }

    @Override
    public void applyTo(VersionBuilder next) {
        SnapshotBuilder builder = SnapshotBuilder.ofBranch(next);
        List<LiveFragment> targets =
                Stream.concat(inputs(), folds.stream().map(Fold::target)).toList();
        Map<Long, FragmentWithChanges> current = builder.lookUp(targets.stream());
        if (current.size() != targets.size()) {
            throw new IllegalArgumentException("it rewrites a fragment twice");
        }
        Function<LiveFragment, FragmentWithChanges> now =
                target -> Objects.requireNonNull(current.get(target.fragment().id()));
        compactions.forEach(compaction -> compact(
                builder,
                compaction.inputs().stream().map(now).toList(),
                compaction,
                next.definition().structure().schema()));
        folds.forEach(fold ->
                builder.replace(now.apply(fold.target()), List.of(fold(next, fold, now.apply(fold.target())))));
        folds.forEach(fold -> builder.registerNewFiles(
                fold.files().minus(fold.target().fragment().files())));
        next.announceFeaturesOfNewFiles();
        builder.finishMaintenance(OperationKind.REWRITE);
    }

    private Stream<LiveFragment> inputs() {
        return compactions.stream().flatMap(compaction -> compaction.inputs().stream());
    }

    private static void compact(
            SnapshotBuilder builder, List<FragmentWithChanges> inputs, Compaction compaction, Schema schema) {
        List<NewFragment> outputs = compaction.outputs();
        Map<FragmentPlacement, Stamp> stamps = inputs.stream()
                .collect(Collectors.toMap(
                        input -> input.placement().partitionOnly(), FragmentWithChanges::stamp, Rewrite::later));
        Set<FragmentPlacement> written = outputs.stream()
                .map(output -> output.placement().partitionOnly())
                .collect(Collectors.toSet());
        // If rows change partition, as they do after a change of the spec, an output's rows may come from any input.
        boolean repartitions = !written.equals(stamps.keySet());
        Stamp latest = stamps.values().stream()
                .reduce(Rewrite::later)
                .orElseThrow(() -> new IllegalArgumentException("a compaction has no input"));
        Stamp mixed = new Stamp(latest.contentVersion(), latest.updated(), null);
        for (int i = 0; i < outputs.size(); i++) {
            NewFragment output = outputs.get(i);
            long index = i;
            if (output.arrivesAtCommit() || !output.file().fields().contains(MetadataField.ROW_ID.id())) {
                throw new IllegalArgumentException("a compacted fragment does not keep its rows' lineage");
            }
            builder.add(FragmentWithChanges.added(
                    output,
                    compaction.laterChanges().stream()
                            .filter(change -> change.fragmentId() == index)
                            .toList(),
                    repartitions
                            ? mixed
                            : stamps.getOrDefault(output.placement().partitionOnly(), mixed),
                    schema));
        }
        for (FragmentWithChanges input : inputs) {
            builder.remove(input);
            if (!written.contains(input.placement().partitionOnly())) {
                builder.recordRemoval(input, new Stamp(input.contentVersion(), input.updated(), null));
            }
        }
    }

    private static EntryWithStats fold(VersionBuilder next, Fold fold, FragmentWithChanges current) {
        Fragment fragment = current.fragment();
        FragmentFiles read = fold.target().fragment().files();
        long greatest = read.valueFiles().mapToLong(DataFile::dataVersion).max().orElseThrow();
        FragmentFiles newer = fragment.files().minus(read);
        if (!read.minus(fragment.files()).isEmpty()
                || newer.valueFiles().anyMatch(file -> !file.statement() || file.dataVersion() <= greatest)) {
            throw ConflictErrors.because(next.store(), "another commit rewrote or rolled back " + current);
        }
        if (fold.files().deletedRows() != read.deletedRows()) {
            throw new IllegalArgumentException("a fold changes the number of deleted rows of " + current);
        }
        FragmentFiles files = fold.files().inheriting(greatest).plus(newer);
        RowLineage old = fragment.lineage();
        RowLineage lineage = new RowLineage(
                old.firstRowId(), old.createdAt(), old.updatedAt(), old.insertTime(), files.spilledFields());
        return current.withNewFiles(
                new Fragment(fragment.id(), fragment.rows(), files, lineage),
                next.definition().structure().schema(),
                column -> newer.valueFiles().noneMatch(file -> file.fields().contains(column)),
                fold.stats());
    }

    private static Stamp later(Stamp a, Stamp b) {
        return a.contentVersion() >= b.contentVersion() ? a : b;
    }
}
