package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.types.Field;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.RoaringBitmapWriter;

/** Finds the positions that pass one filter. It decodes only the columns that the filter tests. */
final class RowFilter {
    /** What {@link CellFilter}s test: the whole filter, or the literals of an opaque one. */
    private final Filter filter;

    private final List<Field> columns;
    private final FragmentRows rows;
    private final IdentityHashMap<Filter.Leaf, CellFilter> tests = new IdentityHashMap<>();
    private final @Nullable OpaqueFilter opaque;

    RowFilter(OpenFragment fragment, Filter filter, Filter literals, ReadBudget budget) {
        this.filter = filter instanceof Filter.Opaque ? literals : filter;
        if (filter instanceof Filter.Opaque condition) {
            columns = condition.columns();
            opaque = new OpaqueFilter(condition);
        } else {
            columns = StructPruning.holding(fragment.context(), filter.fieldIds());
            opaque = null;
        }
        rows = new FragmentRows(fragment, columns, budget);
    }

    FragmentRows rows() {
        return rows;
    }

    long heldBytes() {
        return rows.heldBytes();
    }

    /** Positions that could not be tested pass, and are also added to {@code undecided}. */
    RoaringBitmap passing(RoaringBitmap positions, RoaringBitmap undecided) {
        RoaringBitmapWriter<RoaringBitmap> passing =
                RoaringBitmapWriter.writer().get();
        rows.selectExpected(positions);
        while (rows.next()) {
            boolean[] passes = evaluate(filter);
            if (opaque != null) {
                opaque.narrow(rows, passes, undecided);
            }
            for (int row = 0; row < passes.length; row++) {
                if (passes[row]) {
                    passing.add(rows.position(row));
                }
            }
        }
        return passing.get();
    }

    private boolean[] evaluate(Filter part) {
        boolean[] passes = new boolean[rows.rows()];
        if (part instanceof Filter.Leaf leaf) {
            tests.computeIfAbsent(leaf, unused -> new CellFilter(leaf, columns)).apply(rows, passes);
            return passes;
        }
        boolean isAnd = part instanceof Filter.And;
        Arrays.fill(passes, isAnd);
        for (Filter child : part.operands()) {
            boolean[] other = evaluate(child);
            for (int row = 0; row < passes.length; row++) {
                passes[row] = isAnd ? passes[row] && other[row] : passes[row] || other[row];
            }
        }
        return passes;
    }
}
