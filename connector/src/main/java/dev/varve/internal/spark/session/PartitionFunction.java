package dev.varve.internal.spark.session;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.SparkValues;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.util.Locale;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * A partition transform as a function that Spark can evaluate and compare. The canonical name includes the source type,
 * and Spark compares bucket counts itself. Spark therefore treats two tables as partitioned alike only if they really
 * are.
 */
public record PartitionFunction(PartitionField.Kind kind, Type source) implements ScalarFunction<Integer> {
    @Override
    public DataType[] inputTypes() {
        DataType type = SparkTypes.stored(source);
        return kind == PartitionField.Kind.BUCKET
                ? new DataType[] {DataTypes.IntegerType, type}
                : new DataType[] {type};
    }

    @Override
    public DataType resultType() {
        return DataTypes.IntegerType;
    }

    @Override
    public String name() {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    @Override
    public String canonicalName() {
        return "varve." + name() + "(" + SparkTypes.stored(source).catalogString() + ")";
    }

    @Override
    public @Nullable Integer produceResult(InternalRow input) {
        int last = input.numFields() - 1;
        if (input.isNullAt(0) || input.isNullAt(last)) {
            return null;
        }
        Value value = SparkValues.of(input.get(last, SparkTypes.stored(source)));
        return (int) ((Value.Int) field(last == 0 ? 0 : input.getInt(0)).apply(source, value)).value();
    }

    /** Spark finds the {@code invoke} methods by reflection and calls them from generated code, with no boxing. */
    public int invoke(long time) {
        return field(0).apply(source, time);
    }

    public int invoke(int buckets, long value) {
        return field(buckets).apply(source, value);
    }

    private PartitionField field(int buckets) {
        return new PartitionField(0, 0, kind, buckets);
    }
}
