package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.RowProjection;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.scan.RowArrangement;
import dev.varve.internal.scan.ScanTask;
import dev.varve.internal.scan.Split;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Chooses the rows that may be among the top N of their key. It decodes only the key and the ranked column, and gives
 * each row a <b>score</b>, which is lower the earlier the row sorts.
 *
 * <p>Forgetting a key, or telling apart two keys that SQL holds equal, only lets more rows through. So keys are compared
 * as bytes, and all are forgotten if they outgrow their memory.
 */
final class TopRowsPerKey implements TopRowChooser {
    private static final long MAX_BYTES = 128 << 20;

    /** Up to this many keys can be listed in a filter. */
    private static final int MAX_LISTED_KEYS = 1024;

    private record Candidate(int position, long score, int entry) {}

    private final RowArrangement.Top top;
    private final RowArrangement.Key key;
    private final BestScores.Ties ties;
    private final Field ranked;
    private final List<Field> columns;
    private final Function<InternalRow, UnsafeRow> keyOf;
    private final long budget;
    private ScoresByKey best;
    private long rowsSeen;
    private long rowsChosen;
    private boolean overflowed;

    TopRowsPerKey(RowArrangement.TopPerKey wanted, Schema schema, ReadBudget readBudget) {
        top = wanted.top();
        key = wanted.key();
        if (wanted.countsValues()) {
            ties = BestScores.Ties.COUNTED_ONCE;
        } else {
            ties = top.onlyKey() ? BestScores.Ties.ARBITRARY : BestScores.Ties.COUNTED;
        }
        ranked = schema.field(top.fieldId());
        columns = Stream.concat(key.columns().stream(), Stream.of(ranked)).toList();
        keyOf = ((RowProjection) key.projection()).compile();
        budget = Math.min(MAX_BYTES, readBudget.taskBytes() / 2);
        best = new ScoresByKey(top.limit(), ties, budget);
    }

    @Override
    public long likelyRows() {
        return 1 << 20;
    }

    /**
     * Lists the keys that need no row of the split. If they are all that a row group's dictionary holds, none of its pages
     * is read.
     */
    @Override
    public Split narrow(Split split, ScanTask.LeadingKey known) {
        if (!key.isColumn() || best.size() > MAX_LISTED_KEYS) {
            return split;
        }
        Field column = key.columns().get(0);
        DataType type = SparkTypes.stored(column.type());
        UnsafeRow row = new UnsafeRow(1);
        List<Value> settled = new ArrayList<>();
        for (byte[] bytes : best.keysRejecting(bestScore(known.bounds()))) {
            row.pointTo(bytes, bytes.length);
            settled.add(SparkValues.of(row.get(0, type)));
        }
        List<Value> values = settled.stream().filter(value -> !value.isNull()).toList();
        return values.isEmpty()
                ? split
                : split.advising(Filter.or(
                        new Filter.In(column.id(), values, true),
                        values.size() < settled.size() ? Filter.none() : new Filter.IsNull(column.id(), false)));
    }

    @Override
    public SplitReader.Steering steering(ScanTask.LeadingKey known) {
        return new SplitReader.Steering() {
            private @Nullable FragmentRows rows;

            @Override
            public RoaringBitmap choose(OpenFragment fragment, RoaringBitmap positions) {
                if (isFutile() || positions.isEmpty()) {
                    return positions;
                }
                FragmentRows reader = rows == null ? new FragmentRows(fragment, columns) : rows;
                // Remote splits wait for their turn in groups, so they must not hold on to their decoders.
                rows = fragment.isRemote() ? null : reader;
                RoaringBitmap chosen = chooseAmong(reader, positions);
                rowsSeen += positions.getCardinality();
                rowsChosen += chosen.getCardinality();
                if (best.isFull()) {
                    best = new ScoresByKey(top.limit(), ties, budget);
                    overflowed = true;
                }
                return chosen;
            }

            @Override
            public List<Field> columns() {
                return isFutile() ? List.of() : columns;
            }

            @Override
            public boolean backwards() {
                return top.descending();
            }
        };
    }

    /** Whether there are too many keys to remember, and too few rows of each to gain from it. */
    private boolean isFutile() {
        return overflowed && 2 * rowsChosen > rowsSeen;
    }

    /** First finds the rows that the earlier segments do not beat, and then ranks these among themselves. */
    private RoaringBitmap chooseAmong(FragmentRows rows, RoaringBitmap positions) {
        RoaringBitmap chosen = new RoaringBitmap();
        List<Candidate> candidates = new ArrayList<>();
        rows.selectExpected(positions);
        while (rows.next()) {
            findCandidates(rows, candidates, chosen);
        }
        boolean[] admitted = new boolean[candidates.size()];
        for (int i = 0; i < admitted.length; i++) {
            // In a sorted fragment this takes the best rows first, so that few are counted in vain.
            int at = top.descending() ? admitted.length - 1 - i : i;
            Candidate candidate = candidates.get(at);
            admitted[at] = best.admits(candidate.entry, candidate.score);
            if (admitted[at]) {
                best.count(candidate.entry, candidate.score);
            }
        }
        for (int at = 0; at < admitted.length; at++) {
            Candidate candidate = candidates.get(at);
            if (admitted[at] && best.keeps(candidate.entry, candidate.score)) {
                chosen.add(candidate.position);
            }
        }
        return chosen;
    }

    /** A row is left unranked if there is no room for its key, or if its value has the same score as NULL. */
    private void findCandidates(FragmentRows rows, List<Candidate> candidates, RoaringBitmap unranked) {

        int[] entries = best.find(rows.batch(), keyOf);
        ColumnVector values = rows.column(columns.size() - 1);
        for (int row = 0; row < entries.length; row++) {
            boolean isNull = values.isNullAt(row);
            long score = isNull ? nullScore() : score(SparkValues.integer(values, row, ranked.type()));
            int entry = entries[row];
            if (entry == ScoresByKey.NO_ROOM || (!isNull && score == nullScore())) {
                unranked.add(rows.position(row));
            } else if (best.admits(entry, score)) {
                candidates.add(new Candidate(rows.position(row), score, entry));
            }
        }
    }

    private long score(long value) {
        return top.descending() ? ~value : value;
    }

    private long nullScore() {
        return top.nullsFirst() ? Long.MIN_VALUE : Long.MAX_VALUE;
    }

    /** No row within these bounds has a lower score. A value always beats a NULL that sorts last. */
    private long bestScore(ValueBounds bounds) {
        if (!bounds.hasValue() || (bounds.hasNull() && top.nullsFirst())) {
            return nullScore();
        }
        return (top.descending() ? bounds.upper() : bounds.lower()) instanceof Value.Int bound
                ? Math.min(Long.MAX_VALUE - 1, score(bound.value()))
                : Long.MIN_VALUE;
    }
}
