package dev.varve.internal.scan;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Computes aggregates over all the live rows of one fragment from its metadata. A result is exact, or else empty if the data
 * would have to be read. A count is a {@link Value.Int}. The minimum or maximum of no values is NULL.
 */
public record MetadataAggregates(TableStructure structure, Schema schema) {
    /** Bounds of a field's values. They need not be values that occur. */
    public ValueBounds bounds(LiveFragment fragment, int fieldId) {
        return new FieldBounds(structure, schema, fieldId).of(fragment);
    }

    /** {@code count(*)}. */
    public Optional<Value> count(LiveFragment fragment) {
        return Optional.of(Value.of(fragment.fragment().liveRows()));
    }

    /** {@code count(field)}. */
    public Optional<Value> count(LiveFragment fragment, int fieldId) {
        FieldBounds field = new FieldBounds(structure, schema, fieldId);
        ValueBounds bounds = field.of(fragment);
        if (!bounds.hasValue() || !bounds.hasNull()) {
            return Optional.of(Value.of(bounds.hasValue() ? fragment.fragment().liveRows() : 0));
        }
        return field.stats(fragment).filter(ColumnStats::exact).map(stats -> Value.of(stats.values()));
    }

    public Optional<Value> min(LiveFragment fragment, int fieldId) {
        return minOrMax(fragment, fieldId, ValueBounds::lower);
    }

    public Optional<Value> max(LiveFragment fragment, int fieldId) {
        return minOrMax(fragment, fieldId, ValueBounds::upper);
    }

    /** Returns empty for a floating-point zero, because the bounds do not tell whether the data holds 0.0 or -0.0. */
    private Optional<Value> minOrMax(LiveFragment fragment, int fieldId, Function<ValueBounds, @Nullable Value> bound) {
        FieldBounds field = new FieldBounds(structure, schema, fieldId);
        return field.of(fragment)
                .constant()
                .or(() -> field.stats(fragment)
                        .filter(stats -> stats.exact() && field.field().type().isOrdered())
                        .map(stats -> bound.apply(ValueBounds.of(stats))))
                .filter(value -> !(value instanceof Value.Real real && real.value() == 0));
    }
}
