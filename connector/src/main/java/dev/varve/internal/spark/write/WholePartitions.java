package dev.varve.internal.spark.write;

import dev.varve.internal.commit.CommitContext;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SplitRows;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.scan.Split;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;

/** Lists and empties the partitions of a spec. Rows that were written under another spec count as well. */
public record WholePartitions(SparkSession spark, TableState table, PartitionSpec spec) {
    /**
     * Returns the partitions that have rows, and that have these values in these fields of the spec. It reads a
     * fragment's rows only if the fragment's own spec lacks one of the fields.
     */
    public List<List<Value>> list(List<PartitionField> fields, List<Value> values) {
        InPartitions wanted = new InPartitions(new PartitionSpec(spec.id(), fields), List.of(values));
        Set<List<Value>> found = new TreeSet<>(Value::compareKeys);
        List<Split> unknown = new ArrayList<>();
        for (LiveFragment live : table.list(FragmentPruner.of(table, wanted.filter(table.schema())))
                .fragments()) {
            List<PartitionField> own =
                    table.structure().spec(live.placement().specId()).fields();
            if (own.containsAll(spec.fields())) {
                found.add(select(spec.fields(), own, live.placement().partition()));
            } else {
                unknown.add(Split.whole(live.fragment()));
            }
        }
        if (!unknown.isEmpty()) {
            ReadContext context = TaskContexts.reading(spark, table);
            PartitionSpec sent = spec;
            Jobs.map(
                            spark,
                            "search of " + table.name() + " for partitions",
                            unknown,
                            Jobs.tasks(spark),
                            split -> partitionsIn(context, split, sent))
                    .forEach(found::addAll);
        }
        return found.stream()
                .filter(partition -> Value.compareKeys(select(fields, spec.fields(), partition), values) == 0)
                .toList();
    }

    /** Deletes the rows of the partitions in one commit. Returns whether there were any. */
    public boolean delete(List<List<Value>> partitions, CommitContext context) {
        InPartitions rows = new InPartitions(spec, partitions);
        return !FilterDelete.run(spark, table, rows.criteria(table), rows.columns(), context)
                .isEmpty();
    }

    private static List<Value> select(List<PartitionField> wanted, List<PartitionField> fields, List<Value> partition) {
        return wanted.stream()
                .map(field -> partition.get(fields.indexOf(field)))
                .toList();
    }

    private static List<List<Value>> partitionsIn(ReadContext context, Split split, PartitionSpec spec) {
        List<Field> columns = SplitRows.columns(
                context,
                spec.fields().stream().map(PartitionField::sourceId).distinct().toList());
        Function<InternalRow, List<Value>> partitioner = RowKeys.partition(spec, columns);
        Set<List<Value>> found = new TreeSet<>(Value::compareKeys);
        SplitRows.visit(context, split, columns, (row, position) -> {
            found.add(partitioner.apply(row));
            return true;
        });
        return List.copyOf(found);
    }
}
