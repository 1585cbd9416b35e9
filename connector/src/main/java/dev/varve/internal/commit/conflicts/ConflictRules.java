package dev.varve.internal.commit.conflicts;

import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.storage.TableFiles;
import dev.varve.internal.table.FragmentDiff;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decides whether an operation conflicts with what one missed commit did to one fragment.
 *
 * @param newRowsConflict whether rows added to the operation's scope are a conflict
 * @param schema supplies the column names for messages
 * @param before the branch before the missed commit
 */
record ConflictRules(
        TableFiles files,
        Footprint footprint,
        ScanScope scope,
        boolean newRowsConflict,
        Schema schema,
        Snapshot before,
        Snapshot after) {

    /** Describes the conflict; empty if there is none. */
    Optional<String> conflict(FragmentDiff diff) {
        Footprint.TouchedFragment touched = footprint.touchedFragments().get(diff.id());
        boolean maintenance = after.follows(before) && !after.rowsChanged();
        LiveFragment old = diff.before();
        LiveFragment current = diff.after();
        if (current == null && touched != null && !touched.rows().isEmpty()) {
            return Optional.of((maintenance ? "compacted" : "deleted or moved") + " rows of fragment " + diff.id()
                    + " that this statement touches");
        } else if (maintenance) {
            return positionConflict(diff);
        } else if (current == null) {
            return removedRowsConflict(Objects.requireNonNull(old));
        } else if (old == null) {
            return addedRowsConflict(current);
        }
        // Only a rollback or a fast-forward removes files from a fragment. Removing a file changes the same cells as
        // adding it did, so both count.
        FragmentFiles changed = diff.gained().plus(diff.lost());
        boolean restoresRows = !diff.lost().deletions().isEmpty();
        if (restoresRows && (touched != null || scope.mayMatch(current))) {
            return Optional.of("restored deleted rows of fragment " + diff.id());
        }
        Optional<String> rowConflict =
                touched == null ? Optional.empty() : touchedRowsConflict(touched, changed, current.fragment());
        return rowConflict
                .or(() -> conditionConflict(changed, old, current))
                .or(() -> diff.gained().deletions().isEmpty() ? Optional.empty() : removedRowsConflict(old));
    }

    /**
     * Checks a maintenance commit. Compaction changes only where rows are stored, so it conflicts only with a condition
     * on {@code _fragment} or {@code _position}. A fold keeps the positions and never conflicts.
     */
    private Optional<String> positionConflict(FragmentDiff diff) {
        ReadSet read = footprint.read();
        boolean compacted = diff.before() == null || diff.after() == null;
        return conflictIf(
                compacted
                        && read != null
                        && read.testsPositions()
                        && Stream.of(diff.before(), diff.after())
                                .filter(Objects::nonNull)
                                .anyMatch(scope::mayMatch),
                "compacted rows whose `_fragment` or `_position` this statement's condition tests, in fragment "
                        + diff.id());
    }

    /**
     * Checks a missed commit that removed rows that the operation does not touch. This is a conflict only if the
     * operation's result could depend on those rows.
     */
    private Optional<String> removedRowsConflict(LiveFragment old) {
        ReadSet read = footprint.read();
        return conflictIf(
                read != null && read.dependsOnUntouchedRows() && scope.mayMatch(old),
                "deleted or moved rows that this statement could have read, in fragment "
                        + old.fragment().id());
    }

    private Optional<String> addedRowsConflict(LiveFragment added) {
        RowLineage lineage = added.fragment().lineage();
        boolean mayHoldOlderRows = lineage.createdAt() <= before.id()
                || (lineage.spilled().contains(MetadataField.ROW_ID.id())
                        && (lineage.createdAt() != after.id()
                                || after.summary().changedRows().moved() > 0));
        return conflictIf(
                (newRowsConflict || mayHoldOlderRows) && scope.mayMatch(added),
                (mayHoldOlderRows ? "moved or restored" : "added")
                        + " rows that this statement could match, in fragment "
                        + added.fragment().id());
    }

    private Optional<String> touchedRowsConflict(
            Footprint.TouchedFragment touched, FragmentFiles changed, Fragment fragment) {
        String where = " of fragment " + fragment.id() + " that this statement touches";
        for (DeletionFile file : changed.deletions()) {
            if (RoaringBitmap.intersects(touched.rows(), files.positions(file, fragment.rows()))) {
                return Optional.of("deleted or moved rows" + where);
            }
        }
        Set<Integer> columns = new TreeSet<>();
        changed.data()
                .forEach(file -> addConflictingColumns(
                        touched, file, () -> RoaringBitmap.bitmapOfRange(0, fragment.rows()), columns));
        changed.overlays()
                .forEach(overlay -> addConflictingColumns(
                        touched, overlay.file(), () -> files.coverage(overlay, fragment.rows()), columns));
        return conflictIf(!columns.isEmpty(), "changed " + names(columns) + " in rows" + where);
    }

    /**
     * Adds the columns in which a missed commit's file conflicts with the operation. It reads the file's coverage
     * bitmap only if the answer depends on it.
     */
    private void addConflictingColumns(
            Footprint.TouchedFragment touched,
            DataFile file,
            Supplier<RoaringBitmap> coverage,
            Set<Integer> conflicting) {
        file.fields().stream().filter(touched.writtenWhole()::contains).forEach(conflicting::add);
        ReadSet read = footprint.read();
        List<Integer> used = columnsChangedBy(file)
                .filter(column -> touched.written().contains(column) || (read != null && read.uses(column)))
                .toList();
        if (used.isEmpty() && touched.copied().isEmpty()) {
            return;
        }
        RoaringBitmap covered = coverage.get();
        if (RoaringBitmap.intersects(covered, touched.copied())) {
            // A file with no column changes only the `_updated_at_version` of its rows.
            conflicting.addAll(file.fields().isEmpty() ? columnsChangedBy(file).toList() : file.fields());
        } else if (RoaringBitmap.intersects(covered, touched.rows())) {
            conflicting.addAll(used);
        }
    }

    private Optional<String> conditionConflict(FragmentFiles changed, LiveFragment old, LiveFragment current) {
        ReadSet read = footprint.read();
        if (read == null) {
            return Optional.empty();
        }
        Set<Integer> columns = changed.valueFiles()
                .flatMap(ConflictRules::columnsChangedBy)
                .filter(read.conditionColumns()::contains)
                .collect(Collectors.toCollection(TreeSet::new));
        return conflictIf(
                !columns.isEmpty() && (scope.mayMatch(old) || scope.mayMatch(current)),
                "changed " + names(columns) + ", which this statement's condition tests, in fragment "
                        + current.fragment().id());
    }

    private static Stream<Integer> columnsChangedBy(DataFile file) {
        return Stream.concat(file.fields().stream(), Stream.of(MetadataField.UPDATED_AT_VERSION.id()));
    }

    private String names(Set<Integer> columns) {
        return columns.stream()
                .map(id -> schema.find(id)
                        .or(() -> MetadataField.withId(id).map(MetadataField::field))
                        .map(field -> "`" + field.name() + "`")
                        .orElse("a dropped column"))
                .collect(Collectors.joining(", "));
    }

    private static Optional<String> conflictIf(boolean conflicts, String description) {
        return conflicts ? Optional.of(description) : Optional.empty();
    }
}
