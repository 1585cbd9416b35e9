package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.roaringbitmap.RoaringBitmap;

/**
 * Tracks the N best keys that a top-N task has seen so far, and makes the reader skip rows whose keys are worse than
 * all of them.
 */
final class TopNThreshold implements TopRowChooser {
    private final RowArrangement.Top top;
    private final Field key;
    private final long keyBudget;
    private final Comparator<Value> bestFirst;
    private final PriorityQueue<Value> worstFirst;

    TopNThreshold(RowArrangement.Top top, Field key, ReadBudget budget) {
        this.top = top;
        keyBudget = budget.batchBytes();
        this.key = key;
        bestFirst = (a, b) -> {
            boolean reversed = (a.isNull() || b.isNull()) ? !top.nullsFirst() : top.descending();
            return reversed ? b.compareTo(a) : a.compareTo(b);
        };
        worstFirst = new PriorityQueue<>(bestFirst.reversed());
    }

    @Override
    public long likelyRows() {
        return top.limit();
    }

    @Override
    public Split narrow(Split split, ScanTask.LeadingKey known) {
        Filter threshold = BoundsEvaluator.residual(thresholdFilter(), field -> known.bounds());
        return split.requiring(threshold);
    }

    @Override
    public SplitReader.Steering steering(ScanTask.LeadingKey known) {
        // Certified rows ascend with NULLs first. That helps only if the query asks for this order or its exact
        // reverse, or if the key has no NULLs.
        boolean inOrder = known.certified()
                && (top.descending() != top.nullsFirst() || !known.bounds().hasNull());
        return new SplitReader.Steering() {
            private boolean satisfied;

            @Override
            public RoaringBitmap choose(OpenFragment fragment, RoaringBitmap passing) {
                int[] positions = passing.toArray();
                if (inOrder && top.onlyKey() && positions.length > top.limit()) {
                    int from = top.descending() ? positions.length - top.limit() : 0;
                    positions = Arrays.copyOfRange(positions, from, from + top.limit());
                }
                RoaringBitmap chosen = chooseTopRows(fragment, positions);
                satisfied = inOrder && chosen.getCardinality() < passing.getCardinality();
                return chosen;
            }

            @Override
            public List<Field> columns() {
                return List.of(key);
            }

            @Override
            public boolean backwards() {
                return top.descending();
            }

            @Override
            public boolean satisfied() {
                return satisfied;
            }
        };
    }

    /**
     * Reads the keys at the positions, and returns the positions that may be among the top N. It compares all keys at
     * once if they fit the budget, and otherwise in groups. Smaller groups can only return extra rows, which Spark then
     * discards.
     */
    private RoaringBitmap chooseTopRows(OpenFragment fragment, int[] positions) {
        RoaringBitmap chosen = new RoaringBitmap();
        List<Value> keys = new ArrayList<>(positions.length);
        long keyBytes = 0;
        int compared = 0;
        FragmentRows rows = new FragmentRows(fragment, List.of(key));
        rows.selectExpected(RoaringBitmap.bitmapOf(positions));
        while (rows.next()) {
            ColumnVector vector = rows.column(0);
            for (int row = 0; row < rows.rows(); row++) {
                Value value = SparkValues.of(vector, row, key.type());
                keys.add(value);
                keyBytes += value instanceof Value.Bytes bytes ? bytes.value().length : 0;
            }
            int read = compared + keys.size();
            if (keyBytes > keyBudget || read == positions.length) {
                chosen.or(addKeys(Arrays.copyOfRange(positions, compared, read), keys));
                compared = read;
                keys.clear();
                keyBytes = 0;
            }
        }
        return chosen;
    }

    /** Adds the keys to the N best so far, and returns the positions whose keys are still good enough. */
    private RoaringBitmap addKeys(int[] positions, List<Value> keys) {
        for (int i = 0; i < keys.size(); i++) {
            Value value = keys.get(top.descending() ? keys.size() - 1 - i : i);
            if (worstFirst.size() < top.limit() || bestFirst.compare(value, worstFirst.element()) < 0) {
                worstFirst.add(value);
                if (worstFirst.size() > top.limit()) {
                    worstFirst.remove();
                }
            }
        }
        RoaringBitmap chosen = new RoaringBitmap();
        int ties = 0;
        for (int i = 0; i < positions.length; i++) {
            int order = worstFirst.size() < top.limit() ? -1 : bestFirst.compare(keys.get(i), worstFirst.element());
            if (order < 0 || (order == 0 && (!top.onlyKey() || ties++ < top.limit()))) {
                chosen.add(positions[i]);
            }
        }
        return chosen;
    }

    private Filter thresholdFilter() {
        if (worstFirst.size() < top.limit()) {
            return Filter.all();
        }
        Value last = worstFirst.element();
        Filter isNull = new Filter.IsNull(key.id(), false);
        if (last.isNull()) {
            return top.nullsFirst() ? isNull : Filter.all();
        }
        Filter atLeastAsGood =
                new Filter.Compare(key.id(), top.descending() ? Filter.Compare.Op.GE : Filter.Compare.Op.LE, last);
        return top.nullsFirst() ? Filter.or(isNull, atLeastAsGood) : atLeastAsGood;
    }
}
