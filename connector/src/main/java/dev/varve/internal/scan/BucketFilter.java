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

/** The buckets that a list of wanted values falls into, under each spec that buckets their column. */
final class BucketFilter {
    private record Wanted(int specId, int position, Filter.In buckets) {}

    private final List<Wanted> wanted = new ArrayList<>();

    BucketFilter(TableStructure layout, Type type, Filter.In in) {
        for (PartitionSpec spec : layout.specs()) {
            for (int at = 0; at < spec.fields().size(); at++) {
                PartitionField field = spec.fields().get(at);
                if (field.sourceId() == in.fieldId() && field.kind() == PartitionField.Kind.BUCKET) {
                    List<Value> buckets = in.values().stream()
                            .map(value -> field.apply(type, asStored(type, value)))
                            .toList();
                    wanted.add(new Wanted(spec.id(), at, new Filter.In(field.id(), buckets, false)));
                }
            }
        }
    }

    /** Whether no wanted value can lie in the given partitions of a spec. */
    boolean excludes(int specId, IntFunction<ValueBounds> partitionAt) {
        for (Wanted one : wanted) {
            if (one.specId == specId
                    && BoundsEvaluator.verdict(one.buckets, partitionAt.apply(one.position)) == RowsMatching.NONE) {
                return true;
            }
        }
        return false;
    }

    /** A decimal's hash depends on its scale. One that loses digits here equals no cell, so its bucket is immaterial. */
    private static Value asStored(Type type, Value value) {
        return value instanceof Value.Dec decimal
                ? new Value.Dec(decimal.value().setScale(type.scale(), RoundingMode.DOWN))
                : value;
    }
}
