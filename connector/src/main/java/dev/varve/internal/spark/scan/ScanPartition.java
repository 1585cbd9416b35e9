package dev.varve.internal.spark.scan;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ConcatenatedBatches;
import dev.varve.internal.data.fragments.KeyedColumns;
import dev.varve.internal.data.fragments.MergedBatches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.data.fragments.SortedBatches;
import dev.varve.internal.data.fragments.SplitReader;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;
import dev.varve.internal.scan.TopNPlanner;
import dev.varve.internal.spark.readers.ReadTask;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.HasPartitionKey;

/** What one task of a scan reads, and how. */
public sealed interface ScanPartition extends ReadTask {

    Stream<Split> splits();

    /** This partition with each split replaced or dropped, and all else as it was. */
    ScanPartition mapSplits(Function<Split, Optional<Split>> change);

    /** Every row of some splits, in order if the task has one. */
    record Rows(ScanTask task, List<Type> keyTypes) implements ScanPartition, HasPartitionKey {
        @Override
        public Batches open(ReadContext context, List<Field> columns, ReadCounts counts) {
            if (task.order().isEmpty()
                    || (task.runs().size() <= 1 && task.unsorted().isEmpty())) {
                return ConcatenatedBatches.of(context, splits().toList(), columns, counts);
            }
            KeyedColumns keyed = KeyedColumns.of(context.schema(), columns, task.order());
            List<Batches> runs = new ArrayList<>();
            task.runs()
                    .forEach(run -> runs.add(ConcatenatedBatches.of(
                            context.sharedBy(task.runs().size()), run, keyed.columns(), counts)));
            if (!task.unsorted().isEmpty()) {
                runs.add(
                        0,
                        new SortedBatches(
                                ConcatenatedBatches.of(context, task.unsorted(), keyed.columns(), counts),
                                keyed,
                                context.budget().sharedBy(task.runs().size() + 1)));
            }
            return new MergedBatches(runs, keyed, columns.size(), context.budget());
        }

        @Override
        public Stream<Split> splits() {
            return Stream.concat(task.runs().stream().flatMap(List::stream), task.unsorted().stream());
        }

        @Override
        public ScanPartition mapSplits(Function<Split, Optional<Split>> change) {
            UnaryOperator<List<Split>> each = splits -> splits.stream()
                    .flatMap(split -> change.apply(split).stream())
                    .toList();
            return new Rows(
                    new ScanTask(
                            task.order(),
                            task.runs().stream().map(each).toList(),
                            each.apply(task.unsorted()),
                            task.groupKey()),
                    keyTypes);
        }

        @Override
        public InternalRow partitionKey() {
            return SparkValues.row(task.groupKey(), keyTypes);
        }
    }

    /** The rows of some fragments that could be among the first few. */
    record Best(RowArrangement.Top top, List<TopNPlanner.Candidate> candidates) implements ScanPartition {
        @Override
        public Batches open(ReadContext context, List<Field> columns, ReadCounts counts) {
            TopNThreshold leaders = new TopNThreshold(top, context.schema().field(top.fieldId()), context.budget());
            return new ConcatenatedBatches(candidates.stream()
                    .map(candidate -> new SplitReader(
                            context, leaders.narrow(candidate), columns, counts, leaders.steering(candidate)))
                    .iterator());
        }

        @Override
        public Stream<Split> splits() {
            return candidates.stream().map(TopNPlanner.Candidate::split);
        }

        /** Left as it is: dropping rows before the cut would let others into the top. */
        @Override
        public ScanPartition mapSplits(Function<Split, Optional<Split>> change) {
            return this;
        }
    }
}
