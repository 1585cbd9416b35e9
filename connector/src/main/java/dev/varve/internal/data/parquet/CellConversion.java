package dev.varve.internal.data.parquet;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.data.VectorCopy;
import dev.varve.internal.types.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.Decimal;

/** Copies a cell from a vector of the type that a file stores to a vector of the type that the table has now. */
@FunctionalInterface
public interface CellConversion {

    /** Converts a cell that is not NULL. */
    void convert(WritableColumnVector source, int from, WritableColumnVector target, int to);

    /**
     * Converts consecutive cells. Between two resets of {@code target}, the caller must write its cells in ascending
     * order.
     */
    default void copy(WritableColumnVector source, int from, WritableColumnVector target, int to, int count) {
        target.reserve(to + count);
        for (int i = 0; i < count; i++) {
            if (source.isNullAt(from + i)) {
                target.putNull(to + i);
            } else {
                convert(source, from + i, target, to + i);
            }
        }
    }

    static CellConversion unchanged(Type type) {
        return (source, from, target, to) -> VectorCopy.copy(type, source, from, target, to, 1);
    }

    /**
     * Makes every cell NULL. It is used for elements, keys or values whose type was {@code VOID} when the file was
     * written.
     */
    static CellConversion toNull() {
        return (source, from, target, to) -> target.putNull(to);
    }

    /**
     * The conversion for a primitive field whose type has been widened. It is empty if vectors hold both types in the
     * same way.
     */
    static Optional<CellConversion> widening(Type stored, Type wanted) {
        if (stored.equals(wanted)) {
            return Optional.empty();
        }
        return switch (wanted.kind()) {
            case SHORT -> Optional.of((source, from, target, to) -> target.putShort(to, source.getByte(from)));
            case INT ->
                Optional.of((source, from, target, to) ->
                        target.putInt(to, (int) SparkValues.integer(source, from, stored)));
            case LONG ->
                Optional.of(
                        (source, from, target, to) -> target.putLong(to, SparkValues.integer(source, from, stored)));
            case DOUBLE -> Optional.of((source, from, target, to) -> target.putDouble(to, source.getFloat(from)));
            case DECIMAL ->
                Optional.of((source, from, target, to) -> putDecimal(
                        source.getDecimal(from, stored.precision(), stored.scale())
                                .toJavaBigDecimal(),
                        wanted,
                        target,
                        to));
            default -> Optional.empty();
        };
    }

    /** Member {@code i} comes from the source's member {@code sources[i]}, or is NULL if that is negative. */
    static CellConversion ofStruct(int[] sources, List<CellConversion> members) {
        return (source, from, target, to) -> {
            for (int i = 0; i < sources.length; i++) {
                if (sources[i] < 0) {
                    target.getChild(i).reserve(to + 1);
                    target.getChild(i).putNull(to);
                } else {
                    members.get(i).copy(source.getChild(sources[i]), from, target.getChild(i), to, 1);
                }
            }
        };
    }

    /** Converts a list's elements, or a map's keys and values. */
    static CellConversion ofCollection(List<CellConversion> children) {
        return (source, from, target, to) -> {
            int length = source.getArrayLength(from);
            int offset = target.getChild(0).getElementsAppended();
            for (int i = 0; i < children.size(); i++) {
                children.get(i)
                        .copy(source.getChild(i), source.getArrayOffset(from), target.getChild(i), offset, length);
            }
            target.getChild(0).addElementsAppended(length);
            target.putArray(to, offset, length);
        };
    }

    static void putDecimal(BigDecimal value, Type type, WritableColumnVector target, int to) {
        target.putDecimal(to, Decimal.apply(value, type.precision(), type.scale()), type.precision());
    }
}
