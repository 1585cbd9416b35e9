package dev.varve.internal.data.keys;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.writing.FragmentWriter;
import dev.varve.internal.data.writing.RowKeys;
import dev.varve.internal.data.writing.RowSink;
import dev.varve.internal.data.writing.StartedFiles;
import dev.varve.internal.data.writing.WriteContext;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.NewFragment;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Value;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Writes the rows that one task inserts into a table with a unique key. Of neighbouring rows with the same key it keeps
 * one. It notes whether the order of the rows proves that no key is left twice.
 *
 * <p>A task with few rows writes no file and keeps them in memory, because many of them may turn out to be stored already.
 */
public final class KeyedSink implements RowSink {
    private final WriteContext context;
    private final KeyColumns key;
    private final FragmentWriter writer;
    private final UnsafeProjection pack;
    private final Function<InternalRow, List<Value>> keyOf;
    private final Function<InternalRow, List<Value>> sequenceOf;
    private final Function<InternalRow, List<Value>> partitionOf;
    private final List<UnsafeRow> held = new ArrayList<>();

    /** The best row so far of the last key. It is passed on when another key arrives. */
    private final UnsafeRow pending;

    private @Nullable List<Value> pendingKey;
    private long roomInMemory;
    private boolean distinct;
    private List<KeyedRows> heldRows = List.of();

    public KeyedSink(KeyColumns key, StartedFiles outputs, long maxHeldBytes) {
        this.key = key;
        context = outputs.context();
        writer = new FragmentWriter(context, outputs, List.of());
        pack = UnsafeProjection.create(SparkTypes.stored(context.columns()));
        keyOf = key.reader(context.columns());
        sequenceOf = RowKeys.columns(key.sequence().map(Field::id).stream().toList(), context.columns());
        partitionOf = RowKeys.partition(context.structure().spec(), context.columns());
        pending = UnsafeRow.createFromByteArray(0, context.columns().size());
        roomInMemory = maxHeldBytes;
        distinct = key.isLeading();
    }

    @Override
    public void write(InternalRow given) throws IOException {
        UnsafeRow row = given instanceof UnsafeRow packed ? packed : pack.apply(given);
        List<Value> rowKey = keyOf.apply(row);
        if (pendingKey != null) {
            int order = Value.compareKeys(pendingKey, rowKey);
            if (order != 0) {
                distinct = distinct
                        && (order < 0 || Value.compareKeys(partitionOf.apply(pending), partitionOf.apply(row)) != 0);
                passOn();
            } else if (!beatsPending(row, rowKey)) {
                return;
            }
        }
        pending.copyFrom(row);
        pendingKey = rowKey;
    }

    @Override
    public List<NewFragment> finish() throws IOException {
        if (pendingKey != null) {
            passOn();
        }
        List<NewFragment> fragments = writer.finish();
        heldRows = heldByPartition();
        checkEachPartitionCameOnce(Stream.concat(
                        fragments.stream().map(NewFragment::placement),
                        heldRows.stream().map(KeyedRows::partition))
                .toList());
        return fragments;
    }

    /** After {@link #finish}, the rows that no fragment has. */
    public List<KeyedRows> held() {
        return heldRows;
    }

    /** After {@link #finish}, whether no key occurs twice among all the rows. */
    public boolean isDistinct() {
        return distinct;
    }

    private boolean beatsPending(InternalRow row, List<Value> rowKey) {
        if (key.key().onDuplicate() == UniqueKey.OnDuplicate.FAIL) {
            throw KeyColumns.repeated(context.tableName(), key.describe(rowKey), KeyColumns.CHANGE_ON_DUPLICATE);
        }
        int order = Value.compareKeys(sequenceOf.apply(row), sequenceOf.apply(pending));
        return order > 0 || (order == 0 && key.key().onDuplicate() == UniqueKey.OnDuplicate.REPLACE);
    }

    private void passOn() throws IOException {
        roomInMemory -= pending.getSizeInBytes();
        if (roomInMemory >= 0) {
            held.add(pending.copy());
            return;
        }
        for (int i = 0; i < held.size(); i++) {
            writer.write(held.get(i));
        }
        held.clear();
        writer.write(pending);
    }

    private List<KeyedRows> heldByPartition() {
        List<KeyedRows> runs = new ArrayList<>();
        for (int from = 0, to = 0; from < held.size(); from = to) {
            List<Value> partition = partitionOf.apply(held.get(from));
            while (to < held.size() && Value.compareKeys(partition, partitionOf.apply(held.get(to))) == 0) {
                to++;
            }
            runs.add(run(partition, held.subList(from, to)));
        }
        return runs;
    }

    private KeyedRows run(List<Value> partition, List<UnsafeRow> rows) {
        ByteBuffer bytes = ByteBuffer.allocate(rows.stream()
                .mapToInt(row -> Integer.BYTES + row.getSizeInBytes())
                .sum());
        ValueBounds[] bounds =
                keyOf.apply(rows.get(0)).stream().map(ValueBounds::exactly).toArray(ValueBounds[]::new);
        for (UnsafeRow row : rows) {
            bytes.putInt(row.getSizeInBytes()).put(row.getBytes());
            List<Value> rowKey = keyOf.apply(row);
            Arrays.setAll(bounds, i -> bounds[i].union(ValueBounds.exactly(rowKey.get(i))));
        }
        return new KeyedRows(
                new FragmentPlacement(context.structure().defaultSpecId(), partition, null, null),
                List.of(bounds),
                rows.size(),
                KeyedRows.UNKNOWN,
                null,
                bytes.array());
    }

    /** Keys were only seen to ascend within each stretch of one partition. That proves nothing if a partition has two stretches. */
    private void checkEachPartitionCameOnce(List<FragmentPlacement> inOrder) {
        Set<List<Value>> seen = new TreeSet<>(Value::compareKeys);
        for (int i = 0; i < inOrder.size(); i++) {
            List<Value> partition = inOrder.get(i).partition();
            distinct &= seen.add(partition)
                    || Value.compareKeys(partition, inOrder.get(i - 1).partition()) == 0;
        }
    }
}
