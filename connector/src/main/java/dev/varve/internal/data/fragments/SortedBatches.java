package dev.varve.internal.data.fragments;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.spark.catalyst.RowAppender;
import dev.varve.internal.spark.catalyst.RowSorter;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Sorts the rows of a source that is not known to be in order. It spills to disk if they do not fit in memory. */
public final class SortedBatches implements Batches {
    private final Batches source;
    private final KeyedColumns keyed;

    private final RowSorter sorter;
    private final RowAppender appender;
    private final BatchBuffer buffer;
    private @Nullable Iterator<InternalRow> sorted;
    private int rows;

    public SortedBatches(Batches source, KeyedColumns keyed, ReadBudget budget) {
        this.source = source;
        this.keyed = keyed;
        StructType type = SparkTypes.stored(withConvertibleTypes(keyed.columns()));
        sorter = new RowSorter(
                keyed.keys().stream().map(key -> type.fields()[key].dataType()).toList(), type, keyed.descending());
        appender = new RowAppender(type);
        buffer = new BatchBuffer(withConvertibleTypes(keyed.columns()), budget);
    }

    @Override
    public boolean next() {
        if (sorted == null) {
            sorted = sort();
        }
        buffer.clear();
        for (rows = 0; buffer.hasRoom(rows) && sorted.hasNext(); rows++) {
            appender.append(sorted.next(), buffer.vectors());
        }
        return rows > 0;
    }

    @Override
    public ColumnarBatch batch() {
        return new ColumnarBatch(buffer.vectors(), rows);
    }

    @Override
    public long heldBytes() {
        return buffer.heldBytes();
    }

    @Override
    public void close() {
        try (source) {
            sorter.close();
        }
    }

    private Iterator<InternalRow> sort() {
        while (source.next()) {
            ColumnarBatch batch = source.batch();
            ColumnarBatch keys = new ColumnarBatch(
                    keyed.keys().stream().map(batch::column).toArray(ColumnVector[]::new), batch.numRows());
            for (int row = 0; row < batch.numRows(); row++) {
                sorter.add(keys.getRow(row), batch.getRow(row));
            }
        }
        return sorter.sorted();
    }

    /** Replaces the types that Spark's row converter does not support with types that have the same representation. */
    private static List<Field> withConvertibleTypes(List<Field> fields) {
        return fields.stream()
                .map(field -> field.withType(
                        switch (field.type().kind()) {
                            case STRUCT, LIST, MAP ->
                                Type.nested(
                                        field.type().kind(),
                                        withConvertibleTypes(field.type().children()));
                            case STRING, CHAR, VARCHAR -> Type.of(Type.Kind.STRING);
                            case TIME -> Type.of(Type.Kind.LONG);
                            case VOID -> Type.of(Type.Kind.BOOLEAN);
                            default -> field.type();
                        }))
                .toList();
    }
}
