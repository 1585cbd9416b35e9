package dev.varve.internal.data.parquet;

import dev.varve.internal.spark.catalyst.SparkLine;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Writes the values of one field to its Parquet columns, with their repetition and definition levels. */
final class FieldWriter {
    private final Type.Kind kind;
    private final int definitionLevel;
    private final int repetitionDepth;
    private final FieldWriter[] children;
    private final LeafWriter[] leaves;
    private final @Nullable VariantShredder shredder;

    /** Builds the writer of a top-level variant that is shredded. */
    FieldWriter(VariantShredder shredder) {
        this.shredder = shredder;
        kind = Type.Kind.VARIANT;
        definitionLevel = 1;
        repetitionDepth = 0;
        children = new FieldWriter[0];
        leaves = shredder.leaves().toArray(LeafWriter[]::new);
    }

    /**
     * Builds the writer of a field and of all its children.
     *
     * @param definitionLevel the definition level of a value that is not NULL
     * @param repetitionDepth how many lists and maps enclose the field
     * @param columns the file's remaining columns in order, starting with this field's first column
     */
    FieldWriter(
            Field field,
            int definitionLevel,
            int repetitionDepth,
            Iterator<ColumnDescriptor> columns,
            Set<Integer> bloomFields) {
        this.shredder = null;
        this.kind = field.type().kind();
        this.definitionLevel = definitionLevel;
        this.repetitionDepth = repetitionDepth;
        List<Field> members = field.type().children();
        children = new FieldWriter[members.size()];
        for (int i = 0; i < children.length; i++) {
            boolean mapKey = kind == Type.Kind.MAP && i == 0;
            children[i] = kind == Type.Kind.STRUCT
                    ? new FieldWriter(members.get(i), definitionLevel + 1, repetitionDepth, columns, bloomFields)
                    : new FieldWriter(
                            members.get(i),
                            definitionLevel + (mapKey ? 1 : 2),
                            repetitionDepth + 1,
                            columns,
                            bloomFields);
        }
        leaves = field.type().isNested()
                ? Arrays.stream(children)
                        .flatMap(child -> child.leaves().stream())
                        .toArray(LeafWriter[]::new)
                : Stream.generate(() -> new LeafWriter(field, columns.next(), bloomFields.contains(field.id())))
                        .limit(kind == Type.Kind.VARIANT ? 2 : 1)
                        .toArray(LeafWriter[]::new);
    }

    List<LeafWriter> leaves() {
        return List.of(leaves);
    }

    boolean shreddedMalformedVariant() {
        return shredder != null && shredder.sawMalformed();
    }

    /** Writes one value and returns its approximate size in bytes. */
    long write(SpecializedGetters row, int ordinal, int repetition) {
        if (kind == Type.Kind.VOID || row.isNullAt(ordinal)) {
            writeNull(repetition, definitionLevel - 1);
            return leaves.length;
        }
        return switch (kind) {
            case STRUCT -> {
                InternalRow struct = row.getStruct(ordinal, children.length);
                long bytes = 0;
                for (int i = 0; i < children.length; i++) {
                    bytes += children[i].write(struct, i, repetition);
                }
                yield bytes;
            }
            case LIST -> writeElements(children[0], row.getArray(ordinal), repetition);
            case MAP -> {
                MapData map = row.getMap(ordinal);
                yield writeElements(children[0], map.keyArray(), repetition)
                        + writeElements(children[1], map.valueArray(), repetition);
            }
            case VARIANT -> {
                byte[][] valueAndMetadata = SparkLine.variant(row, ordinal);
                yield shredder != null
                        ? shredder.write(valueAndMetadata[0], valueAndMetadata[1])
                        : (long) leaves[0].writeBytes(valueAndMetadata[0], repetition)
                                + leaves[1].writeBytes(valueAndMetadata[1], repetition);
            }
            default -> leaves[0].write(row, ordinal, repetition);
        };
    }

    /** Writes some rows of a top-level column, and returns their approximate size in bytes. */
    long write(ColumnarBatch batch, int ordinal, int from, int to) {
        if (children.length == 0 && leaves[0].takesVectors()) {
            return leaves[0].write((WritableColumnVector) batch.column(ordinal), from, to);
        }
        long bytes = 0;
        for (int row = from; row < to; row++) {
            bytes += write(batch.getRow(row), ordinal, 0);
        }
        return bytes;
    }

    void writeNull(int repetition, int definition) {
        for (LeafWriter leaf : leaves) {
            leaf.writeNull(repetition, definition);
        }
    }

    private long writeElements(FieldWriter child, ArrayData elements, int repetition) {
        int count = elements.numElements();
        if (count == 0) {
            child.writeNull(repetition, definitionLevel);
        }
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += child.write(elements, i, i == 0 ? repetition : repetitionDepth + 1);
        }
        return bytes;
    }
}
