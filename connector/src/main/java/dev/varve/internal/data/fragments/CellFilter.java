package dev.varve.internal.data.fragments;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.VectorBytes;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.RequiredText;
import dev.varve.internal.expressions.SearchQuery;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/** Tests one leaf of a filter on column vectors. */
final class CellFilter {
    private static final byte UNTESTED = 0;
    private static final byte PASSES = 1;
    private static final byte FAILS = 2;
    private static final int CACHED_DICTIONARY_IDS = 1024;

    private final int column;
    private final int[] members;
    private final Filter.Leaf leaf;
    private final Type type;
    private final boolean nullPasses;
    private final Test test;
    private final byte[] resultByDictionaryId = new byte[CACHED_DICTIONARY_IDS];

    private interface Test {
        boolean passes(WritableColumnVector vector, int row);
    }

    /** The batches will have these {@code columns}. One of them must contain the field that the leaf tests. */
    CellFilter(Filter.Leaf leaf, List<Field> columns) {
        this.leaf = leaf;
        List<Field> path = new Schema(0, columns).path(leaf.fieldId());
        column = columns.indexOf(path.get(0));
        members = IntStream.range(1, path.size())
                .map(i -> path.get(i - 1).type().children().indexOf(path.get(i)))
                .toArray();
        type = path.get(path.size() - 1).type();
        nullPasses = BoundsEvaluator.accepts(leaf, Value.ofNull());
        test = compile();
    }

    /** Sets {@code passes[i]} for each row of the current batch. */
    void apply(FragmentRows batch, boolean[] passes) {
        WritableColumnVector[] path = new WritableColumnVector[members.length + 1];
        path[0] = batch.column(column);
        for (int i = 0; i < members.length; i++) {
            path[i + 1] = path[i].getChild(members[i]);
        }
        WritableColumnVector vector = path[members.length];
        boolean mayBeNull = Arrays.stream(path).anyMatch(step -> step.hasNull() || step.isAllNull());
        WritableColumnVector ids = vector.hasDictionary() ? vector.getDictionaryIds() : null;
        Arrays.fill(resultByDictionaryId, UNTESTED);
        for (int row = 0; row < batch.rows(); row++) {
            if (mayBeNull && isNull(path, row)) {
                passes[row] = nullPasses;
            } else if (ids != null && ids.getDictId(row) < CACHED_DICTIONARY_IDS) {
                int id = ids.getDictId(row);
                if (resultByDictionaryId[id] == UNTESTED) {
                    resultByDictionaryId[id] = test.passes(vector, row) ? PASSES : FAILS;
                }
                passes[row] = resultByDictionaryId[id] == PASSES;
            } else {
                passes[row] = test.passes(vector, row);
            }
        }
    }

    private static boolean isNull(WritableColumnVector[] path, int row) {
        for (WritableColumnVector step : path) {
            if (step.isNullAt(row)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Builds the test for cells that are not NULL. Common tests read the vector directly, to avoid creating a
     * {@link Value} for each cell.
     */
    private Test compile() {
        if (leaf instanceof Filter.IsNull isNull) {
            return (vector, row) -> isNull.negated();
        } else if (leaf instanceof Filter.Compare compare && compare.value() instanceof Value.Int bound) {
            return (vector, row) ->
                    compare.op().accepts(Long.compare(SparkValues.integer(vector, row, type), bound.value()));
        } else if (leaf instanceof Filter.In in
                && in.values().size() == 1
                && in.values().get(0) instanceof Value.Int wanted) {
            return (vector, row) -> (SparkValues.integer(vector, row, type) == wanted.value()) != in.negated();
        } else if (leaf instanceof Filter.In in && SparkValues.isInteger(type)) {
            long[] sorted = in.values().stream()
                    .mapToLong(value -> ((Value.Int) value).value())
                    .toArray();
            return (vector, row) ->
                    (Arrays.binarySearch(sorted, SparkValues.integer(vector, row, type)) >= 0) != in.negated();
        } else if (leaf instanceof Filter.In in
                && in.values().size() == 1
                && in.values().get(0) instanceof Value.Bytes bytes) {
            return (vector, row) -> VectorBytes.holds(vector, row, bytes.value()) != in.negated();
        } else if (leaf instanceof Filter.Match match && match.where() == Filter.Match.Where.ANYWHERE) {
            Predicate<ByteBuffer> contains = RequiredText.of(new SearchQuery.Text(match.text(), false, false, false));
            return (vector, row) -> contains.test(VectorBytes.of(vector, row)) != match.negated();
        } else if (leaf instanceof Filter.Search search) {
            Predicate<ByteBuffer> mayMatch = RequiredText.of(search.query());
            return (vector, row) -> mayMatch.test(VectorBytes.of(vector, row));
        }
        return (vector, row) -> BoundsEvaluator.accepts(leaf, SparkValues.of(vector, row, type));
    }
}
