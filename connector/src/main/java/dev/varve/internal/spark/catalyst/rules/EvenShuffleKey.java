package dev.varve.internal.spark.catalyst.rules;

import dev.varve.internal.spark.catalyst.ScalaCollections;
import java.util.Collections;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/**
 * A key that deals a table's partitions out to the tasks of a shuffle in turn. Spark's own hash of eight days or buckets leaves
 * about three of eight tasks empty, and gives others two or three. Spark hashes this key too, so the key for a task is a number
 * that is known to hash to that task. If Spark changed its hash, the tasks would only be uneven again.
 */
final class EvenShuffleKey implements ScalarFunction<Integer> {
    private static final int SPARK_SEED = 42;

    /** A prime, so that multiplying by it keeps different tasks different. */
    private static final long FIELD_WEIGHT = 1_000_003;

    private final int fields;
    private final int[] keyByTask;

    EvenShuffleKey(int fields, int tasks) {
        this.fields = fields;
        keyByTask = new int[tasks];
        for (int key = 1, missing = tasks; missing > 0; key++) {
            int task = Math.floorMod(Murmur3_x86_32.hashInt(key, SPARK_SEED), tasks);
            if (keyByTask[task] == 0) {
                keyByTask[task] = key;
                missing--;
            }
        }
    }

    /** A transform numbers its partitions consecutively. The values of a plain column have no such pattern, and are hashed. */
    static Expression of(List<Expression> partitionValues, int tasks) {
        List<Expression> numbers = partitionValues.stream()
                .map(value -> value instanceof Attribute || !value.dataType().equals(DataTypes.IntegerType)
                        ? new Murmur3Hash(ScalaCollections.of(List.of(value)), SPARK_SEED)
                        : value)
                .toList();
        return new ApplyFunctionExpression(new EvenShuffleKey(numbers.size(), tasks), ScalaCollections.of(numbers));
    }

    @Override
    public Integer produceResult(InternalRow partition) {
        int tasks = keyByTask.length;
        int task = 0;
        for (int i = 0; i < fields; i++) {
            int number = partition.isNullAt(i) ? 0 : partition.getInt(i);
            // Each round of the tasks starts at another one, or data of one hour in every day could all go to a single
            // task.
            int firstTask = Murmur3_x86_32.hashInt(Math.floorDiv(number, tasks), SPARK_SEED);
            task = Math.floorMod(task * FIELD_WEIGHT + firstTask + number, tasks);
        }
        return keyByTask[task];
    }

    @Override
    public DataType[] inputTypes() {
        return Collections.nCopies(fields, DataTypes.IntegerType).toArray(DataType[]::new);
    }

    @Override
    public DataType resultType() {
        return DataTypes.IntegerType;
    }

    @Override
    public String name() {
        return "even_shuffle_key";
    }
}
