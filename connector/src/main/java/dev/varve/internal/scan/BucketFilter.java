package dev.varve.internal.scan;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.RowsMatching;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Prunes bucket partitions by an {@code IN} filter. For each partition spec that buckets the filter's column, it holds
 * the buckets of the filter's values.
 */
final class BucketFilter {
    private record FieldBuckets(int specId, int position, Filter.In buckets) {}

    private final List<FieldBuckets> wanted = new ArrayList<>();

    BucketFilter(TableStructure structure, Type type, Filter.In in) {
        for (PartitionSpec spec : structure.specs()) {
            for (int at = 0; at < spec.fields().size(); at++) {
                PartitionField field = spec.fields().get(at);
                if (field.sourceId() == in.fieldId() && field.kind() == PartitionField.Kind.BUCKET) {
                    List<Value> buckets = in.values().stream()
                            .map(value -> field.apply(type, asStored(type, value)))
                            .toList();
                    wanted.add(new FieldBuckets(spec.id(), at, new Filter.In(field.id(), buckets, false)));
                }
            }
        }
    }

    /**
     * Whether none of the filter's values can be in some partitions of a spec. {@code partitionAt} gives the bounds of
     * the partition field at a position in the spec.
     */
    boolean excludes(int specId, IntFunction<ValueBounds> partitionAt) {
        for (FieldBuckets field : wanted) {
            if (field.specId == specId
                    && BoundsEvaluator.verdict(field.buckets, partitionAt.apply(field.position)) == RowsMatching.NONE) {
                return true;
            }
        }
        return false;
    }

    /**
     * Gives a decimal the column's scale, because its hash depends on the scale. A value that loses digits here equals
     * no cell, so it does not matter which bucket it gets.
     */
    private static Value asStored(Type type, Value value) {
        return value instanceof Value.Dec decimal
                ? new Value.Dec(decimal.value().setScale(type.scale(), RoundingMode.DOWN))
                : value;
    }
}
