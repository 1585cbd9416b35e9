package dev.varve.internal.scan;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The work of one Spark task.
 *
 * @param order the columns that the task's rows ascend by; empty if it promises no order
 * @param runs lists of splits that are read one after another. Under an order each run ascends, and the runs are merged.
 * @param unsorted under an order, splits that are sorted together and then merged in as one more run; otherwise empty
 * @param groupKey the partition values that all its rows share, if the scan is grouped by some; otherwise empty
 * @param top present if the task may leave out the rows that cannot be among the first few
 */
public record ScanTask(
        List<Integer> order, List<List<Split>> runs, List<Split> unsorted, List<Value> groupKey, @Nullable TopRows top)
        implements Serializable {
    /** @param keys by fragment id, what metadata says of the leading sort key */
    public record TopRows(RowArrangement.Top wanted, Map<Long, LeadingKey> keys) implements Serializable {
        public LeadingKey keyOf(Split split) {
            return Objects.requireNonNull(keys.get(split.fragmentId()));
        }
    }

    /** @param certified whether the fragment's rows ascend by the key */
    public record LeadingKey(ValueBounds bounds, boolean certified) implements Serializable {}

    /** A task that reads the splits one after another. In that sequence they must deliver {@code order}. */
    static ScanTask concatenating(List<Split> splits, List<Integer> order, List<Value> groupKey) {
        return new ScanTask(List.copyOf(order), List.of(List.copyOf(splits)), List.of(), groupKey, null);
    }

    public Stream<Split> splits() {
        return Stream.concat(runs.stream().flatMap(List::stream), unsorted.stream());
    }

    /**
     * This task with each split narrowed or dropped. A top-N task stays as it is: it makes its cut before Spark applies the
     * narrower filter, so dropping rows early would let others into the top.
     */
    public ScanTask narrowed(Function<Split, Optional<Split>> narrow) {
        UnaryOperator<List<Split>> each = splits ->
                splits.stream().flatMap(split -> narrow.apply(split).stream()).toList();
        return top != null ? this : new ScanTask(order, runs.stream().map(each).toList(), each.apply(unsorted), groupKey, null);
    }
}
