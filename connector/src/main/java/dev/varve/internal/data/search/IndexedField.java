package dev.varve.internal.data.search;

import dev.varve.internal.data.SparkValues;
import dev.varve.internal.expressions.VariantTerms;
import dev.varve.internal.spark.catalyst.SearchedVariants;
import dev.varve.internal.types.Field;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;

/** Takes the tokens or terms of one search column from the rows that are being written. */
public final class IndexedField {
    private final List<Field> path;
    /** For each field on the path, its position in the row or in its struct. */
    private final int[] ordinals;

    /**
     * Describes where rows have the field.
     *
     * @param path the fields from a top-level column down to the indexed one
     * @param ordinal the position of that column in a row
     */
    public IndexedField(List<Field> path, int ordinal) {
        this.path = path;
        ordinals = IntStream.range(0, path.size())
                .map(i -> i == 0 ? ordinal : path.get(i - 1).type().children().indexOf(path.get(i)))
                .toArray();
    }

    public Field field() {
        return path.get(path.size() - 1);
    }

    public void addTo(SegmentBuilder segment, InternalRow row) {
        InternalRow parent = row;
        for (int step = 0; !parent.isNullAt(ordinals[step]); step++) {
            if (step == ordinals.length - 1) {
                addValue(segment, parent, ordinals[step]);
                return;
            }
            parent = parent.getStruct(
                    ordinals[step], path.get(step).type().children().size());
        }
    }

    private void addValue(SegmentBuilder segment, InternalRow row, int ordinal) {
        switch (field().type().kind()) {
            case LIST -> {
                ArrayData elements = row.getArray(ordinal);
                for (int i = 0; i < elements.numElements(); i++) {
                    addElement(segment, 0, elements, i);
                }
            }
            case MAP -> {
                MapData map = row.getMap(ordinal);
                ArrayData keys = map.keyArray();
                ArrayData values = map.valueArray();
                for (int i = 0; i < map.numElements(); i++) {
                    addElement(segment, addElement(segment, 0, keys, i), values, i);
                }
            }
            case VARIANT -> SearchedVariants.visit(row, ordinal, new VariantPath(segment, 0));
            default -> segment.addText(SparkValues.utf8(row, ordinal));
        }
    }

    private static long addElement(SegmentBuilder segment, long before, ArrayData strings, int index) {
        return strings.isNullAt(index) ? before : segment.addTerm(before, SparkValues.utf8(strings, index));
    }

    /** A place in a variant, given by the hash of the path that leads to it. */
    private record VariantPath(SegmentBuilder segment, long hash) implements VariantTerms.Place {
        @Override
        public VariantPath step(String name) {
            return new VariantPath(segment, Tokens.hash(name.getBytes(StandardCharsets.UTF_8), hash));
        }

        @Override
        public void hasTerm(String lastPart) {
            segment.addTerm(hash, lastPart.getBytes(StandardCharsets.UTF_8));
        }
    }
}
