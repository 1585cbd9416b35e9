package dev.varve.internal.commit;

import dev.varve.internal.commit.conflicts.ReadSet;
import dev.varve.internal.commit.operations.AlterTable;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.operations.Overwrite;
import dev.varve.internal.commit.operations.Rewrite;
import dev.varve.internal.commit.operations.RowDelta;
import dev.varve.internal.commit.schema.DefinitionEditor;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.DeletionFile;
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
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.SortSpec;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.codec.Bitmaps;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.roaringbitmap.RoaringBitmap;

/**
 * A table with the columns (id, ts, a, b), partitioned by day. Each fragment has 100 rows. No Parquet file is written,
 * but bitmaps are real files.
 */
public final class TestTable {
    public static final int ID = 1;
    public static final int TS = 2;
    public static final int A = 3;
    public static final int B = 4;
    public static final int ROWS = 100;
    public static final long DAY = TimeRange.MICROS_PER_DAY;
    private static final Configuration CONF = new Configuration(false);

    public final TableStore store;

    public TestTable(TableStore store) {
        this.store = store;
    }

    public static TestTable at(Path folder) {
        return new TestTable(TableStore.at(folder.toString(), CONF));
    }

    public static TableDefinition definition() {
        Type number = Type.of(Type.Kind.LONG);
        Schema schema = new Schema(
                0,
                List.of(
                        Field.optional(ID, "id", number),
                        Field.optional(TS, "ts", Type.of(Type.Kind.TIMESTAMP)),
                        Field.optional(A, "a", number),
                        Field.optional(B, "b", number)));
        PartitionSpec spec = new PartitionSpec(0, List.of(new PartitionField(1000, TS, PartitionField.Kind.DAYS, 0)));
        TableStructure structure = new TableStructure(
                List.of(schema),
                0,
                List.of(spec),
                0,
                List.of(new SortSpec(0, List.of(TS))),
                0,
                new TimeColumns(TS, null, null));
        return new TableDefinition(structure, Map.of(), List.of(), null, new IdCounters(B, 1000, 0, 0));
    }

    /** Creates the table with one fragment for each day given. */
    public TestTable create(int... days) {
        commit(null, new CreateTable(definition(), fragments(days)));
        return this;
    }

    public TableVersion latest() {
        return store.latest();
    }

    public TableVersion commit(TableVersion base, Operation operation) {
        return Committer.commit(store, base, operation, CommitContext.main()).version();
    }

    public TableVersion commit(Operation operation) {
        return commit(latest(), operation);
    }

    public TableVersion commitTo(String branch, Operation operation) {
        return Committer.commit(store, latest(), operation, new CommitContext(branch, null, null, 0))
                .version();
    }

    public TableVersion append(int... days) {
        return commit(new Append(fragments(days)));
    }

    public AlterTable alter(UnaryOperator<DefinitionEditor> edit) {
        return new AlterTable(
                edit.apply(DefinitionEditor.of(latest().definition())).build());
    }

    public FragmentListing listing(ScanScope scope) {
        return FragmentListing.of(store, latest().main(), scope);
    }

    public List<LiveFragment> live() {
        return listing(ScanScope.ALL).fragments();
    }

    public LiveFragment fragment(long id) {
        return live().stream()
                .filter(live -> live.fragment().id() == id)
                .findFirst()
                .orElseThrow();
    }

    public static List<NewFragment> fragments(int... days) {
        return Arrays.stream(days)
                .mapToObj(day -> newFragment(placement(day), ROWS, false))
                .toList();
    }

    public static FragmentPlacement placement(int day) {
        return new FragmentPlacement(0, List.of(Value.of(day)), new TimeRange(day * DAY, day * DAY + ROWS - 1), null);
    }

    /** Its values of id, a and b run from 0 to 99. */
    public static NewFragment newFragment(FragmentPlacement placement, int rows, boolean keepsLineage) {
        return newFragment("data/" + UUID.randomUUID() + ".parquet", placement, rows, keepsLineage);
    }

    /** A fragment whose file is on storage, under the name that a writer would give it now. */
    public NewFragment written(int day, boolean keepsLineage) {
        String path = store.paths().newDataFile(".parquet");
        store.files().write(path, new byte[10_000]);
        return newFragment(path, placement(day), ROWS, keepsLineage);
    }

    public TableVersion set(String property, String value) {
        return commit(alter(editor -> editor.setProperty(property, value)));
    }

    /** Stores a property without validating it, as a release that does not know the property would. */
    public TableVersion setUnchecked(String property, String value) {
        TableDefinition old = latest().definition();
        Map<String, String> properties = new HashMap<>(old.properties());
        properties.put(property, value);
        return commit(new AlterTable(old.withProperties(properties)));
    }

    private static NewFragment newFragment(String path, FragmentPlacement placement, int rows, boolean keepsLineage) {
        List<Integer> fields = new ArrayList<>(List.of(ID, TS, A, B));
        if (keepsLineage) {
            fields.add(MetadataField.ROW_ID.id());
        }
        Value first = Value.of(placement.eventTime().min());
        Value last = Value.of(placement.eventTime().max());
        return new NewFragment(
                placement,
                !keepsLineage,
                rows,
                file(path, fields, false),
                new SortCertificate(
                        List.of(TS, A),
                        List.of(first, Value.of(0)),
                        List.of(last, Value.of(99)),
                        placement.eventTime().max()),
                Map.of(
                        ID,
                        stats(0, 99, rows),
                        TS,
                        new ColumnStats(first, last, rows, 0, 0, true),
                        A,
                        stats(0, 99, rows),
                        B,
                        stats(0, 99, rows)));
    }

    public static ColumnStats stats(long lower, long upper, long values) {
        return new ColumnStats(Value.of(lower), Value.of(upper), values, 0, 0, true);
    }

    /** Sets a column to 500 in some rows. */
    public RowChange overlay(LiveFragment target, int column, int... rows) {
        String path = store.paths().newDataFile(".parquet");
        Overlay overlay = new Overlay(file(path, List.of(column), true), bitmap(path, rows), rows.length);
        return change(
                target,
                new FragmentFiles(List.of(), List.of(overlay), List.of()),
                Map.of(column, stats(500, 500, rows.length)),
                rows);
    }

    /** Sets a column to 700 in every row, having matched {@code rows}. */
    public RowChange columnFile(LiveFragment target, int column, int... rows) {
        DataFile file = file(store.paths().newDataFile(".parquet"), List.of(column), true);
        return change(
                target,
                new FragmentFiles(List.of(file), List.of(), List.of()),
                Map.of(column, stats(700, 700, ROWS)),
                rows);
    }

    public RowChange deletion(LiveFragment target, int... rows) {
        String path = store.paths().newDataFile(".deleted");
        return change(
                target,
                new FragmentFiles(
                        List.of(), List.of(), List.of(new DeletionFile(path, bitmap(path, rows), rows.length))),
                Map.of(),
                rows);
    }

    /** {@code UPDATE SET column = ... WHERE id ...} on one fragment as it is now. */
    public RowDelta update(long fragment, int column, int... rows) {
        LiveFragment target = fragment(fragment);
        return delta("update", List.of(), List.of(overlay(target, column, rows)), reads(dayOf(target), ID, column));
    }

    public RowDelta delete(long fragment, int... rows) {
        LiveFragment target = fragment(fragment);
        return delta("delete", List.of(), List.of(deletion(target, rows)), reads(dayOf(target), ID));
    }

    /** An update that moves rows to another day. */
    public RowDelta move(long fragment, int toDay, int... rows) {
        LiveFragment target = fragment(fragment);
        RowChange deletion = deletion(target, rows);
        RowChange moved = new RowChange(target, deletion.change(), deletion.touched(), deletion.touched());
        return delta(
                "update",
                List.of(newFragment(placement(toDay), rows.length, true)),
                List.of(moved),
                reads(dayOf(target), ID, TS));
    }

    public Overwrite overwrite(int day, String hash, boolean withRows) {
        return new Overwrite(
                withRows ? fragments(day) : List.of(),
                listing(day(day)).fragments(),
                List.of(),
                withRows ? List.of() : List.of(placement(day)),
                Overwrite.sameHash(hash),
                new Overwrite.Condition(day(day), Set.of(TS)));
    }

    /** Compacts the fragments of a day into one. */
    public Rewrite compact(int day) {
        List<LiveFragment> inputs = listing(day(day)).fragments();
        int rows = (int)
                inputs.stream().mapToLong(input -> input.fragment().liveRows()).sum();
        FragmentPlacement placement = inputs.stream()
                .map(LiveFragment::placement)
                .reduce(FragmentPlacement::covering)
                .orElseThrow();
        return new Rewrite(
                List.of(new Rewrite.Compaction(inputs, List.of(newFragment(placement, rows, true)))), List.of());
    }

    /** Folds a fragment's overlays, which are all of one column, into a data file. */
    public Rewrite fold(long fragment, int column) {
        LiveFragment target = fragment(fragment);
        FragmentFiles files = target.fragment().files();
        DataFile folded = file(
                store.paths().newDataFile(".parquet"), List.of(column, MetadataField.UPDATED_AT_VERSION.id()), false);
        FragmentFiles after = new FragmentFiles(List.of(files.data().get(0), folded), List.of(), files.deletions());
        return new Rewrite(List.of(), List.of(new Rewrite.Fold(target, after, Map.of(column, stats(1, 500, ROWS)))));
    }

    public static RowDelta delta(String operation, List<NewFragment> added, List<RowChange> changes, ReadSet read) {
        long touched = changes.stream()
                .mapToLong(change -> change.touched().getLongCardinality())
                .sum();
        RowCounts counts = operation.equals("delete") ? new RowCounts(0, 0, touched) : new RowCounts(0, touched, 0);
        return new RowDelta(
                OperationKind.valueOf(operation.toUpperCase(Locale.ROOT)), added, changes, List.of(), read, counts);
    }

    public static ReadSet reads(int day, int conditionColumn, Integer... others) {
        return new ReadSet(day(day), Set.of(conditionColumn), Set.of(others), false);
    }

    /** Judges by partition value, and only under the first spec. */
    public static ScanScope day(int day) {
        Value wanted = Value.of(day);
        return new ScanScope() {
            @Override
            public boolean mayMatch(ManifestBounds manifest) {
                ManifestBounds.PartitionSummary days = manifest.partitions().get(0);
                return days.lower().compareTo(wanted) <= 0 && wanted.compareTo(days.upper()) <= 0;
            }

            @Override
            public boolean mayMatch(FragmentPlacement placement) {
                return placement.partition().get(0).equals(wanted);
            }

            @Override
            public boolean mayMatch(LiveFragment fragment) {
                return mayMatch(fragment.placement());
            }
        };
    }

    private static int dayOf(LiveFragment fragment) {
        return (int) ((Value.Int) fragment.placement().partition().get(0)).value();
    }

    private static RowChange change(
            LiveFragment target, FragmentFiles files, Map<Integer, ColumnStats> stats, int... rows) {
        return new RowChange(
                target,
                new FragmentChange(target.fragment().id(), files, stats),
                RoaringBitmap.bitmapOf(rows),
                new RoaringBitmap());
    }

    private static DataFile file(String path, List<Integer> fields, boolean statement) {
        return DataFile.plain(
                path, 10_000, new ByteRange(9_000, 1_000, path.hashCode()), fields, DataFile.INHERITED, statement);
    }

    private ByteRange bitmap(String path, int... rows) {
        byte[] bytes = Bitmaps.encode(RoaringBitmap.bitmapOf(rows));
        store.files().write(path, bytes);
        return ByteRange.of(0, bytes);
    }
}
