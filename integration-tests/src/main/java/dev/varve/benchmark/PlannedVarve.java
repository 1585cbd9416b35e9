package dev.varve.benchmark;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.commit.Committer;
import dev.varve.internal.commit.operations.Append;
import dev.varve.internal.commit.operations.CreateTable;
import dev.varve.internal.commit.schema.NewDefinition;
import dev.varve.internal.commit.schema.PartitionTerm;
import dev.varve.internal.config.TableProperties;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.ByteRange;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TableDefinition;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.scan.ScanInput;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;
import dev.varve.internal.scan.TaskPlanner;
import dev.varve.internal.scan.TaskSizing;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.expressions.Hour;

/** Plans as a scan does: lists the fragments, then packs them into tasks that deliver the table's order if that is free. */
record PlannedVarve(String location, Configuration conf) implements PlannedTable {
    private static final TaskSizing SPARK_DEFAULTS = new TaskSizing(128 << 20, 4 << 20, 2);
    private static final int FOOTER_BYTES = 20_000;

    @Override
    public int prepare() {
        TableStore store = open();
        if (!store.exists()) {
            TableDefinition definition = NewDefinition.create(
                    PlannedHistory.COLUMNS,
                    List.of(new PartitionTerm(PartitionField.Kind.DAYS, "event_time", 0)),
                    Map.of(TableProperties.INSERT_TIME_COLUMN, "insert_time"));
            Committer.commit(store, null, new CreateTable(definition, List.of()), CommitContext.main());
        }
        return Math.toIntExact(store.latest().version());
    }

    @Override
    public void append(List<PlannedHistory.Entry> entries) {
        TableStore store = open();
        Committer.commit(
                store,
                store.latest(),
                new Append(entries.stream().map(PlannedVarve::fragment).toList()),
                CommitContext.main());
    }

    @Override
    public long plan(Optional<Hour> hour) {
        TableStore store = open();
        TableVersion version = store.latest();
        TableStructure structure = version.structure();
        Filter filter = hour.map(PlannedVarve::filter).orElse(Filter.all());

        ScanInput input = ScanInput.list(
                store,
                version.main(),
                new ScanInput.Request(structure, structure.schema(), Filter.all(), filter, SPARK_DEFAULTS));
        long files = 0;
        for (ScanTask task :
                TaskPlanner.free(input, structure.sortOrder().fields()).tasks()) {
            for (List<Split> run : task.runs()) {
                files += run.stream().filter(split -> split.start() == 0).count();
            }
        }
        return files;
    }

    private TableStore open() {
        return TableStore.at(location, conf).uncached();
    }

    private static Filter filter(Hour hour) {
        int id = hour.column().id();
        return Filter.and(
                new Filter.Compare(id, Filter.Compare.Op.GE, Value.of(hour.start())),
                new Filter.Compare(id, Filter.Compare.Op.LT, Value.of(hour.end())));
    }

    private static NewFragment fragment(PlannedHistory.Entry entry) {
        TimeRange event = entry.event();
        int footerBytes = FOOTER_BYTES + entry.rows() / 100;
        DataFile file = DataFile.plain(
                entry.path(),
                entry.bytes(),
                new ByteRange(
                        entry.bytes() - footerBytes, footerBytes, entry.path().hashCode()),
                PlannedHistory.COLUMNS.stream().map(Field::id).toList(),
                DataFile.INHERITED,
                false);
        return new NewFragment(
                new FragmentPlacement(0, List.of(Value.of(entry.day())), event, entry.insert()),
                false,
                entry.rows(),
                file,
                new SortCertificate(
                        List.of(PlannedHistory.EVENT_TIME),
                        List.of(Value.of(event.min())),
                        List.of(Value.of(event.max())),
                        event.max()),
                entry.stats());
    }
}
