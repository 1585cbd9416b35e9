package dev.varve.internal.scan;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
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
 * @param order the columns by which the task's rows are sorted; empty if it promises no order
 * @param backwards whether the rows descend by those columns, so that each split of a run is read from its end
 * @param runs lists of splits. The splits of a run are read one after another. If there is an order, each run is
 *     sorted, and the reader merges the runs.
 * @param unsorted splits that the reader sorts together and merges in as one more run; empty if there is no order
 * @param groupKey the partition values that all of the task's rows share; empty if the scan is not grouped
 * @param top present if the task may leave out the rows that cannot be in a top-N result
 */
public record ScanTask(
        List<Integer> order,
        boolean backwards,
        List<List<Split>> runs,
        List<Split> unsorted,
        List<Value> groupKey,
        @Nullable TopRows top)
        implements Serializable {
    /**
     * What a task needs to know for a top-N query.
     *
     * @param perKey present if the query wants these rows for each key
     * @param keys what metadata says about the first sort key, by fragment id
     */
    public record TopRows(
            RowArrangement.Top wanted, RowArrangement.@Nullable TopPerKey perKey, Map<Long, LeadingKey> keys)
            implements Serializable {
        public LeadingKey keyOf(Split split) {
            return Objects.requireNonNull(keys.get(split.fragmentId()));
        }
    }

    /**
     * The bounds of the first sort key in one fragment.
     *
     * @param certified whether the fragment's rows are known to be sorted by the key
     */
    public record LeadingKey(ValueBounds bounds, boolean certified) implements Serializable {}

    /** A task that reads the splits one after another. Read that way, their rows must already be in {@code order}. */
    static ScanTask concatenating(List<Split> splits, List<Integer> order, List<Value> groupKey) {
        return new ScanTask(List.copyOf(order), false, List.of(List.copyOf(splits)), List.of(), groupKey, null);
    }

    public Stream<Split> splits() {
        return Stream.concat(runs.stream().flatMap(List::stream), unsorted.stream());
    }

    /**
     * Replaces each split with the result of {@code narrow}, or drops it if that is empty. A top-N task is not changed.
     * The query chooses its top rows before it applies the narrower filter, so dropping rows here would put the wrong
     * rows in the top. Above a top for each key, such a filter can only remove whole keys.
     */
    public ScanTask narrowed(Function<Split, Optional<Split>> narrow) {
        UnaryOperator<List<Split>> each = splits ->
                splits.stream().flatMap(split -> narrow.apply(split).stream()).toList();
        return top != null && top.perKey() == null
                ? this
                : new ScanTask(order, backwards, runs.stream().map(each).toList(), each.apply(unsorted), groupKey, top);
    }

    ScanTask reversed() {
        List<List<Split>> fromTheEnd =
                runs.stream().<List<Split>>map(ArrayList::new).toList();
        fromTheEnd.forEach(Collections::reverse);
        return new ScanTask(order, true, fromTheEnd, unsorted, groupKey, top);
    }
}
