package dev.varve.it;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.Operation;
import dev.varve.internal.commit.RowCounts;
import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.RaiseFloor;
import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.commit.operations.WithExtraReads;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentChange;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.OperationKind;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.RowChange;
import dev.varve.internal.metadata.SortSpec;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.codec.Bitmaps;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import dev.varve.it.RaceRow.Column;
import dev.varve.it.RaceStatement.Effect;
import dev.varve.it.RaceStatement.Reads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.roaringbitmap.RoaringBitmap;

/**
 * Makes real commits without Spark, and so runs many more races in the same time. Manifests and bitmaps are real files. The
 * cells are kept in memory, and a commit that succeeds changes them by position, as its files would.
 */
final class SimulatedRaceTable implements RaceTable {
    private final TableStore store;
    /** By fragment id, the row at each position; null once it is deleted. */
    private final Map<Long, List<RaceRow>> cells = new HashMap<>();

    private TableVersion latest;
    private List<LiveFragment> live;

    SimulatedRaceTable(java.nio.file.Path folder) {
        Configuration conf = new Configuration(false);
        conf.set("fs.file.impl", WatchedFiles.Mount.class.getName());
        conf.setBoolean("fs.file.impl.disable.cache", true);
        store = TableStore.at(folder.toString(), conf);
        int time = Column.DAY.fieldId;
        Schema schema = new Schema(
                0,
                Column.DECLARED.stream()
                        .map(column -> Field.optional(
                                column.fieldId,
                                column.sql,
                                Type.of(column == Column.DAY ? Type.Kind.TIMESTAMP : Type.Kind.LONG)))
                        .toList());
        PartitionSpec days = new PartitionSpec(0, List.of(new PartitionField(1000, time, PartitionField.Kind.DAYS, 0)));
        TableStructure structure = new TableStructure(
                List.of(schema),
                0,
                List.of(days),
                0,
                List.of(new SortSpec(0, List.of(time))),
                0,
                new TimeColumns(time, null, null));
        commit(
                null,
                new CreateTable(
                        new TableDefinition(
                                structure, Map.of(), List.of(), null, new IdCounters(Column.B.fieldId, 1000, 0, 0)),
                        List.of()));
    }

    @Override
    public Runnable begin(RaceStatement statement) {
        TableVersion base = latest;

        return switch (statement.kind()) {
            case COMPACT -> compact(base);
            case FOLD -> fold(base);
            case REWRITE_MANIFESTS -> () -> commit(base, new RewriteManifests(false));
            case EXPIRE -> () -> commit(base, new RaiseFloor(base.version()));
            default -> write(base, statement);
        };
    }

    @Override
    public long version() {
        return latest.version();
    }

    @Override
    public List<RaceRow> rows() {
        return live.stream()
                .flatMap(this::rowsOf)
                .sorted(Comparator.comparingLong(RaceRow::id))
                .toList();
    }

    private Runnable write(TableVersion base, RaceStatement statement) {
        Effect effect = statement.effect().apply(rows());
        if (effect.isEmpty()) {
            return () -> {};
        }
        List<RowChange> changes = new ArrayList<>();
        List<LiveFragment> removed = new ArrayList<>();
        List<RaceRow> movedRows = new ArrayList<>();
        List<LongConsumer> edits = new ArrayList<>();
        for (LiveFragment target : live) {
            List<RaceRow> rows = cells.get(target.fragment().id());
            RoaringBitmap moved =
                    positions(rows, row -> effect.valuesFor(row).getOrDefault(Column.DAY, row.day()) != row.day());
            RoaringBitmap gone = RoaringBitmap.or(
                    moved, positions(rows, row -> effect.deleted().contains(row.id())));
            RoaringBitmap updated =
                    RoaringBitmap.andNot(positions(rows, row -> effect.updated().containsKey(row.id())), moved);
            moved.stream()
                    .mapToObj(rows::get)
                    .forEach(row -> movedRows.add(row.with(effect.updated().get(row.id()))));
            gone.stream().forEach(at -> edits.add(version -> rows.set(at, null)));

            if (moved.isEmpty() && gone.getCardinality() == target.fragment().liveRows()) {
                removed.add(target);
            } else if (!gone.isEmpty()) {
                changes.add(deletion(target, gone, moved));
            }
            if (!updated.isEmpty()) {
                changes.add(update(target, updated, effect, edits));
            }
        }
        Map<NewFragment, List<RaceRow>> added = fragments(effect.inserted(), false);
        added.putAll(fragments(movedRows, true));
        Operation operation = operation(base, statement, List.copyOf(added.keySet()), changes, removed);
        return () -> {
            commit(base, operation);
            edits.forEach(edit -> edit.accept(version()));
            added.replaceAll((fragment, rows) ->
                    rows.stream().map(row -> row.changedAt(version())).toList());
            keep(added);
        };
    }

    private static Operation operation(
            TableVersion base,
            RaceStatement statement,
            List<NewFragment> added,
            List<RowChange> changes,
            List<LiveFragment> removed) {
        Reads reads = statement.reads();
        if (reads == null) {
            return new Append(added);
        }
        ScanScope scope = new FragmentPruner(base.structure(), base.structure().schema(), reads.scope());
        ReadSet read =
                new ReadSet(scope, ids(reads.condition()), ids(reads.used()), reads.inserts(), reads.untouchedRows());
        return switch (statement.kind()) {
            case MERGE_INSERT_ONLY, INSERT_FROM_ITSELF -> new WithExtraReads(read, new Append(added));
            case OVERWRITE_FROM_ITSELF ->
                new WithExtraReads(
                        read,
                        new Overwrite(
                                added,
                                removed,
                                changes,
                                List.of(),
                                Overwrite.sameHash(null),
                                new Overwrite.Condition(scope, Set.of())));
            case OVERWRITE, OVERWRITE_WHERE, OVERWRITE_PARTITION ->
                new Overwrite(
                        added,
                        removed,
                        changes,
                        List.of(),
                        Overwrite.sameHash(null),
                        new Overwrite.Condition(scope, read.conditionColumns()));
            default ->
                new RowDelta(
                        OperationKind.valueOf(statement.sql().split(" ", 2)[0]),
                        added,
                        changes,
                        removed,
                        read,
                        new RowCounts(0, 0, 0));
        };
    }

    private RowChange deletion(LiveFragment target, RoaringBitmap gone, RoaringBitmap moved) {
        String path = store.paths().newDataFile(".deleted");
        FragmentFiles files = new FragmentFiles(
                List.of(), List.of(), List.of(new DeletionFile(path, write(path, gone), gone.getCardinality())));
        return new RowChange(target, new FragmentChange(target.fragment().id(), files, Map.of()), gone, moved);
    }

    /**
     * Writes an overlay for the cells of each column that differ, or in every third fragment a data file. An overlay with no column marks
     * the updated rows that got no new cell.
     */
    private RowChange update(LiveFragment target, RoaringBitmap matched, Effect effect, List<LongConsumer> edits) {
        List<RaceRow> rows = cells.get(target.fragment().id());
        List<DataFile> data = new ArrayList<>();
        List<Overlay> overlays = new ArrayList<>();
        Map<Integer, ColumnStats> stats = new HashMap<>();
        RoaringBitmap updated = RoaringBitmap.and(
                matched, positions(rows, row -> !effect.valuesFor(row).isEmpty()));
        RoaringBitmap unmarked = updated.clone();
        for (Column column : List.of(Column.K, Column.A, Column.B)) {
            ToLongFunction<RaceRow> value =
                    row -> row.with(effect.valuesFor(row)).get(column);
            RoaringBitmap covered =
                    RoaringBitmap.and(updated, positions(rows, row -> value.applyAsLong(row) != row.get(column)));
            if (covered.isEmpty()) {
                continue;
            }
            unmarked.andNot(covered);
            if (target.fragment().id() % 3 == 0) {
                covered = positions(rows, row -> true);
                data.add(file(List.of(column.fieldId), true));
            } else {
                overlays.add(overlay(List.of(column.fieldId), covered));
            }
            stats.put(
                    column.fieldId,
                    stats(column, covered.stream().mapToObj(rows::get).mapToLong(value)));
            for (int at : covered) {
                Map<Column, Long> cell = Map.of(column, value.applyAsLong(rows.get(at)));
                edits.add(version -> edit(rows, at, row -> row.with(cell)));
            }
        }
        if (!unmarked.isEmpty()) {
            overlays.add(overlay(List.of(), unmarked));
        }
        updated.stream().forEach(at -> edits.add(version -> edit(rows, at, row -> row.changedAt(version))));
        FragmentChange change =
                new FragmentChange(target.fragment().id(), new FragmentFiles(data, overlays, List.of()), stats);
        return new RowChange(target, change, matched, new RoaringBitmap());
    }

    private static void edit(List<RaceRow> rows, int at, UnaryOperator<RaceRow> change) {
        if (rows.get(at) != null) {
            rows.set(at, change.apply(rows.get(at)));
        }
    }

    private Overlay overlay(List<Integer> fields, RoaringBitmap covered) {
        DataFile file = file(fields, true);
        ByteRange coverage = write(file.path(), covered);
        return new Overlay(
                fields.isEmpty()
                        ? DataFile.plain(file.path(), coverage.length(), coverage, fields, DataFile.INHERITED, true)
                        : file,
                coverage,
                covered.getCardinality());
    }

    private Runnable compact(TableVersion base) {
        List<LiveFragment> inputs = live;
        if (inputs.isEmpty()) {
            return () -> {};
        }
        Map<NewFragment, List<RaceRow>> outputs =
                fragments(inputs.stream().flatMap(this::rowsOf).toList(), true);
        return () -> {
            commit(
                    base,
                    new Rewrite(List.of(new Rewrite.Compaction(inputs, List.copyOf(outputs.keySet()))), List.of()));
            keep(outputs);
        };
    }

    private Runnable fold(TableVersion base) {
        List<Rewrite.Fold> folds = new ArrayList<>();
        for (LiveFragment target : live) {
            FragmentFiles files = target.fragment().files();
            if (!files.overlays().isEmpty()) {
                DataFile folded = file(
                        List.of(Column.K.fieldId, Column.A.fieldId, Column.B.fieldId, Column.VERSION.fieldId), false);
                folds.add(new Rewrite.Fold(
                        target,
                        new FragmentFiles(List.of(files.data().get(0), folded), List.of(), files.deletions()),
                        Map.of()));
            }
        }
        return () -> commit(base, new Rewrite(List.of(), folds));
    }

    /** One fragment for each day of the rows. */
    private Map<NewFragment, List<RaceRow>> fragments(List<RaceRow> rows, boolean keepLineage) {
        List<Integer> fields = new ArrayList<>(
                Column.DECLARED.stream().map(column -> column.fieldId).toList());
        if (keepLineage) {
            fields.add(MetadataField.ROW_ID.id());
        }
        Map<NewFragment, List<RaceRow>> fragments = new LinkedHashMap<>();
        new TreeMap<>(rows.stream().collect(Collectors.groupingBy(RaceRow::day))).forEach((day, ofDay) -> {
            long time = day * TimeRange.MICROS_PER_DAY;
            FragmentPlacement placement =
                    new FragmentPlacement(0, List.of(Value.of(day)), new TimeRange(time, time), null);
            Map<Integer, ColumnStats> stats = Column.DECLARED.stream()
                    .collect(Collectors.toMap(
                            column -> column.fieldId,
                            column -> stats(column, ofDay.stream().mapToLong(row -> row.get(column)))));
            fragments.put(
                    new NewFragment(placement, !keepLineage, ofDay.size(), file(fields, false), null, stats), ofDay);
        });
        return fragments;
    }

    /** Files the rows of new fragments under the ids that the commit gave them. */
    private void keep(Map<NewFragment, List<RaceRow>> added) {
        Map<String, Long> ids = live.stream()
                .map(LiveFragment::fragment)
                .collect(Collectors.toMap(
                        fragment -> fragment.files().data().get(0).path(), Fragment::id));
        added.forEach((fragment, rows) -> cells.put(ids.get(fragment.file().path()), new ArrayList<>(rows)));
    }

    private void commit(TableVersion base, Operation operation) {
        latest = Committer.commit(store, base, operation, CommitContext.main()).version();
        live = FragmentListing.of(store, latest.main(), ScanScope.ALL).fragments();
    }

    private Stream<RaceRow> rowsOf(LiveFragment fragment) {
        return cells.get(fragment.fragment().id()).stream().filter(Objects::nonNull);
    }

    private DataFile file(List<Integer> fields, boolean statement) {
        return DataFile.plain(
                store.paths().newDataFile(".parquet"),
                10_000,
                new ByteRange(9_000, 1_000, 0),
                fields,
                DataFile.INHERITED,
                statement);
    }

    private ByteRange write(String path, RoaringBitmap positions) {
        byte[] bytes = Bitmaps.encode(positions);
        store.files().write(path, bytes);
        return ByteRange.of(0, bytes);
    }

    private static RoaringBitmap positions(List<RaceRow> rows, java.util.function.Predicate<RaceRow> test) {
        return RoaringBitmap.bitmapOf(IntStream.range(0, rows.size())
                .filter(at -> rows.get(at) != null && test.test(rows.get(at)))
                .toArray());
    }

    private static ColumnStats stats(Column column, LongStream values) {
        LongSummaryStatistics summary = values.summaryStatistics();
        return new ColumnStats(
                column.stored(summary.getMin()), column.stored(summary.getMax()), summary.getCount(), 0, 0, true);
    }

    private static Set<Integer> ids(Set<Column> columns) {
        return columns.stream().map(column -> column.fieldId).collect(Collectors.toSet());
    }
}
