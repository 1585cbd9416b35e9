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

/** Takes the values of one field apart into Parquet's columns, with their repetition and definition levels. */
final class FieldWriter {
    private final Type.Kind kind;
    private final int defined;
    private final int repeated;
    private final FieldWriter[] children;
    private final LeafWriter[] leaves;

    /**
     * Builds the shredder of a field.
     *
     * @param defined the definition level of a value that is not NULL
     * @param repeated how many lists and maps enclose it
     * @param columns the file's columns in order, from this field's first
     */
    FieldWriter(Field field, int defined, int repeated, Iterator<ColumnDescriptor> columns, Set<Integer> bloomFields) {
        this.kind = field.type().kind();
        this.defined = defined;
        this.repeated = repeated;
        List<Field> members = field.type().children();
        children = new FieldWriter[members.size()];
        for (int i = 0; i < children.length; i++) {
            boolean mapKey = kind == Type.Kind.MAP && i == 0;
            children[i] = kind == Type.Kind.STRUCT
                    ? new FieldWriter(members.get(i), defined + 1, repeated, columns, bloomFields)
                    : new FieldWriter(members.get(i), defined + (mapKey ? 1 : 2), repeated + 1, columns, bloomFields);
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

    /** Returns about how many bytes the value has. */
    long write(SpecializedGetters row, int ordinal, int repetition) {
        if (kind == Type.Kind.VOID || row.isNullAt(ordinal)) {
            writeAbsent(repetition, defined - 1);
            return 0;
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
                byte[][] halves = SparkLine.variant(row, ordinal);
                yield (long) leaves[0].writeBytes(halves[0], repetition) + leaves[1].writeBytes(halves[1], repetition);
            }
            default -> leaves[0].write(row, ordinal, repetition);
        };
    }

    void writeAbsent(int repetition, int definition) {
        for (LeafWriter leaf : leaves) {
            leaf.writeNull(repetition, definition);
        }
    }

    private long writeElements(FieldWriter child, ArrayData elements, int repetition) {
        int count = elements.numElements();
        if (count == 0) {
            child.writeAbsent(repetition, defined);
        }
        long bytes = 0;
        for (int i = 0; i < count; i++) {
            bytes += child.write(elements, i, i == 0 ? repetition : repeated + 1);
        }
        return bytes;
    }
}
