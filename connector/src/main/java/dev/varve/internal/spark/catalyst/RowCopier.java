package dev.varve.internal.spark.catalyst;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;

/** Copies some cells of a row into a new row, at the same ordinals. It does not read the other cells. */
public final class RowCopier {
    private final UnsafeProjection projection;

    /** The cell at {@code ordinals[i]} has the type of field {@code i}. */
    public RowCopier(StructType types, int[] ordinals) {
        int width = Arrays.stream(ordinals).max().orElse(-1) + 1;
        List<Expression> cells = new ArrayList<>(Collections.nCopies(width, Literal.FalseLiteral()));
        for (int i = 0; i < ordinals.length; i++) {
            cells.set(ordinals[i], new BoundReference(ordinals[i], types.fields()[i].dataType(), true));
        }
        projection = UnsafeProjection.create(ScalaCollections.of(cells));
    }

    public UnsafeRow copy(InternalRow row) {
        return projection.apply(row).copy();
    }
}
