package dev.varve.internal.data.writing;

import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;

/**
 * How the rows of a write lie in the tasks that produce them. A <b>piece</b> is the rows that one task has of one partition.
 * Without a shuffle, each piece becomes at least one fragment.
 *
 * @param sorted whether every piece is in one stretch and in sort order
 * @param scattered whether a task gave up counting, because it has rows from all over the table
 */
public record InputLayout(List<Piece> pieces, boolean sorted, boolean scattered, long mostRowsInATask)
        implements Serializable {

    private static final int MAX_PIECES_IN_A_TASK = 1000;

    /** A task may return to an earlier partition this often, unless it has only two: rows near midnight may swap places. */
    private static final int MAX_RETURNS = 1000;

    /** The rows of a piece, and the least and greatest of their sort keys. */
    public static final class Piece implements Serializable {
        private final List<Value> partition;
        private long rows;
        private List<Value> least;
        private List<Value> greatest;

        private Piece(List<Value> partition, List<Value> key) {
            this.partition = partition;
            least = key;
            greatest = key;
        }

        /** Returns whether the key is not less than any before it. */
        private boolean add(List<Value> key) {
            rows++;
            if (Value.compareKeys(key, greatest) >= 0) {
                greatest = key;
                return true;
            }
            least = Value.compareKeys(key, least) < 0 ? key : least;
            return false;
        }
    }

    /** Looks at the rows of one task. Each has its partition values first, followed by its sort key. */
    public static InputLayout ofTask(Iterator<InternalRow> rows, List<DataType> types, int partitionFields) {
        Function<InternalRow, List<Value>> partitionOf = RowKeys.fields(types, 0, partitionFields);
        Function<InternalRow, List<Value>> keyOf = RowKeys.fields(types, partitionFields, types.size());
        Map<List<Value>, Piece> pieces = new TreeMap<>(Value::compareKeys);
        Piece current = null;
        boolean sorted = true;
        int returns = 0;
        long count = 0;
        for (; rows.hasNext(); count++) {
            InternalRow row = rows.next();
            List<Value> partition = partitionOf.apply(row);
            List<Value> key = keyOf.apply(row);
            if (current == null || Value.compareKeys(partition, current.partition) != 0) {
                returns += pieces.containsKey(partition) ? 1 : 0;
                current = pieces.computeIfAbsent(partition, unused -> new Piece(partition, key));
                if (pieces.size() > MAX_PIECES_IN_A_TASK || (returns > MAX_RETURNS && pieces.size() > 2)) {
                    return new InputLayout(List.of(), false, true, count);
                }
            }
            sorted &= current.add(key);
        }
        return new InputLayout(List.copyOf(pieces.values()), sorted && returns == 0, false, count);
    }

    public static InputLayout ofAll(List<InputLayout> tasks) {
        return new InputLayout(
                tasks.stream().flatMap(task -> task.pieces.stream()).toList(),
                tasks.stream().allMatch(InputLayout::sorted),
                tasks.stream().anyMatch(InputLayout::scattered),
                tasks.stream().mapToLong(InputLayout::mostRowsInATask).max().orElse(0));
    }

    /**
     * Whether the tasks can write their own rows, and leave the table as good as a shuffle would. The pieces of a partition must
     * not overlap in the sort order, there must be few more pieces than partitions, and no task may hold up the others.
     *
     * @param rowsPerExtraFragment each piece beyond one for every partition takes this many rows to justify
     * @param parallelism how many tasks can run at once
     */
    public boolean needsNoShuffle(long rowsPerExtraFragment, int parallelism) {
        Map<List<Value>, List<Piece>> byPartition = pieces.stream()
                .collect(Collectors.groupingBy(
                        piece -> piece.partition, () -> new TreeMap<>(Value::compareKeys), Collectors.toList()));
        long rows = pieces.stream().mapToLong(piece -> piece.rows).sum();
        return !scattered
                && pieces.size() - byPartition.size() <= rows / rowsPerExtraFragment
                && mostRowsInATask * Math.min(parallelism, byPartition.size()) <= rows + rows / 2
                && byPartition.values().stream().allMatch(InputLayout::areDisjoint);
    }

    private static boolean areDisjoint(List<Piece> pieces) {
        List<Piece> ascending = pieces.stream()
                .sorted(Comparator.<Piece, List<Value>>comparing(piece -> piece.least, Value::compareKeys)
                        .thenComparing(piece -> piece.greatest, Value::compareKeys))
                .toList();
        return IntStream.range(1, ascending.size())
                .allMatch(i -> Value.compareKeys(ascending.get(i - 1).greatest, ascending.get(i).least) <= 0);
    }
}
