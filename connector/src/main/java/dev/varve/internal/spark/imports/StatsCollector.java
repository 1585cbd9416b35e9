package dev.varve.internal.spark.imports;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Works out the statistics of one field from its values. */
final class StatsCollector {
    private final List<Field> path;
    private final int[] members;
    private @Nullable Value lower;
    private @Nullable Value upper;
    private long values;
    private long nulls;
    private long nans;

    /** Collects for the last field of {@code path}, which leads from a top-level column through structs. */
    StatsCollector(List<Field> path) {
        this.path = path;
        members = IntStream.range(1, path.size())
                .map(i -> path.get(i - 1).type().children().indexOf(path.get(i)))
                .toArray();
    }

    Field column() {
        return path.get(0);
    }

    Field field() {
        return path.get(path.size() - 1);
    }

    /** Adds the cells of one batch. {@code column} is the top-level column. */
    void see(ColumnVector column, int rows) {
        for (int row = 0; row < rows; row++) {
            ColumnVector vector = column;
            int depth = 0;
            while (depth < members.length && !vector.isNullAt(row)) {
                vector = vector.getChild(members[depth++]);
            }
            see(SparkValues.of(vector, row, field().type()));
        }
    }

    ColumnStats stats() {
        return new ColumnStats(lower, upper, values, nulls, nans, true);
    }

    private void see(Value value) {
        if (value.isNull()) {
            nulls++;
            return;
        }
        values++;
        if (value instanceof Value.Real real && Double.isNaN(real.value())) {
            nans++;
            return;
        }
        if (lower == null || value.compareTo(lower) < 0) {
            lower = value;
        }
        if (upper == null || value.compareTo(upper) > 0) {
            upper = value;
        }
    }
}
