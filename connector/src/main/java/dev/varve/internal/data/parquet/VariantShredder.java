package dev.varve.internal.data.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.variants.Shredding;
import dev.varve.internal.variants.VariantBuffer;
import dev.varve.internal.variants.VariantBytes;
import dev.varve.internal.variants.VariantKeys;
import dev.varve.internal.variants.VariantMembers;
import dev.varve.internal.variants.VariantScalar;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * Writes a top-level {@code VARIANT} column to its shredded Parquet columns. It first takes a value apart, and only then writes
 * the pieces. A value that turns out to be malformed is therefore still stored, whole and unchanged.
 */
final class VariantShredder {
    /**
     * A file's footer has this key if a value in it is malformed, for example by a repeated key. Such a value is in the
     * top-level {@code value} column even if it is an object, which the specification does not foresee.
     */
    static final String HOLDS_MALFORMED = "varve.malformed-variants";

    private enum Content {
        MISSING,
        UNTYPED,
        SCALAR,
        OBJECT
    }

    private final Field column;
    private final Iterator<ColumnDescriptor> descriptors;
    private final List<LeafWriter> leaves = new ArrayList<>();
    private final LeafWriter metadataColumn;
    private final Place root;
    private final VariantKeys keys = new VariantKeys();

    /** The current value's objects, without their shredded fields. */
    private final VariantBuffer leftovers = new VariantBuffer();

    private boolean sawMalformed;

    /** {@code descriptors} are the file's remaining columns in order, starting with the variant's first. */
    VariantShredder(Field column, Shredding shredding, Iterator<ColumnDescriptor> descriptors) {
        this.column = column;
        this.descriptors = descriptors;
        metadataColumn = new LeafWriter(column, descriptors.next(), false);
        leaves.add(metadataColumn);
        root = new Place("", shredding, 1);
    }

    List<LeafWriter> leaves() {
        return leaves;
    }

    boolean sawMalformed() {
        return sawMalformed;
    }

    /** Writes a variant that is not NULL, and returns its approximate size in bytes. */
    long write(byte[] value, byte[] metadata) {
        leftovers.clear();
        try {
            keys.open(metadata);
            root.take(value, 0);
        } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
            sawMalformed = true;
            root.takeUntyped(0, value.length);
        }
        metadataColumn.writeBytes(metadata, 0);
        root.write(value);
        return (long) value.length + metadata.length;
    }

    private LeafWriter nextLeaf() {
        LeafWriter leaf = new LeafWriter(column, descriptors.next(), false);
        leaves.add(leaf);
        return leaf;
    }

    /** The variant itself or one shredded field: its columns, and what the current value has there. */
    private final class Place {
        private final byte[] key;

        /** The definition level of a place whose enclosing object exists. */
        private final int level;

        private final LeafWriter valueColumn;
        private final @Nullable Type scalarType;
        private final Place[] fields;

        /** The typed column of a scalar, or all the columns of an object's fields. */
        private final LeafWriter[] typedColumns;

        private final VariantScalar scalar = new VariantScalar();
        private final VariantMembers members = new VariantMembers();
        private int[] leftoverIds = {};
        private int[] leftoverStarts = {};
        private Content content = Content.MISSING;

        /** Where an untyped value is in the variant, or where an object's other fields are in {@link #leftovers}. */
        private int start;

        private int length;

        Place(String name, Shredding shredding, int level) {
            this.level = level;
            key = name.getBytes(UTF_8);
            valueColumn = nextLeaf();
            scalarType = shredding.scalar();
            int firstTyped = leaves.size();
            if (scalarType != null) {
                nextLeaf();
            }
            List<Place> places = new ArrayList<>();
            shredding.fields().forEach((fieldName, field) -> places.add(new Place(fieldName, field, level + 1)));
            fields = places.toArray(Place[]::new);
            typedColumns = leaves.subList(firstTyped, leaves.size()).toArray(LeafWriter[]::new);
        }

        void take(byte[] value, int at) {
            if (fields.length > 0 && VariantBytes.isObject(value, at)) {
                takeObject(value, at);
            } else if (scalarType != null && scalar.read(value, at).hasType(scalarType)) {
                content = Content.SCALAR;
            } else {
                takeUntyped(at, VariantBytes.size(value, at));
            }
        }

        void takeUntyped(int at, int size) {
            content = Content.UNTYPED;
            start = at;
            length = size;
        }

        /** The object's fields and the shredded ones are both sorted by key, so one pass pairs them. */
        private void takeObject(byte[] value, int at) {
            members.open(value, at);
            int next = 0;
            int leftoverCount = 0;
            for (int member = 0; member < members.count(); member++) {
                int id = members.keyId(member);
                int order = -1;
                while (next < fields.length && (order = keys.compare(id, fields[next].key)) > 0) {
                    fields[next++].content = Content.MISSING;
                }
                if (order == 0) {
                    fields[next++].take(value, members.start(member));
                } else if (member == 0 || keys.ascend(members.keyId(member - 1), id)) {
                    addLeftover(leftoverCount++, id, members.start(member));
                } else {
                    throw new IllegalArgumentException("the keys of an object do not ascend");
                }
            }
            while (next < fields.length) {
                fields[next++].content = Content.MISSING;
            }
            content = Content.OBJECT;
            encodeLeftovers(value, leftoverCount);
        }

        private void addLeftover(int index, int id, int at) {
            if (index == leftoverIds.length) {
                leftoverIds = Arrays.copyOf(leftoverIds, 2 * index + 1);
                leftoverStarts = Arrays.copyOf(leftoverStarts, 2 * index + 1);
            }
            leftoverIds[index] = id;
            leftoverStarts[index] = at;
        }

        private void encodeLeftovers(byte[] value, int count) {
            start = leftovers.size();
            for (int i = 0; i < count; i++) {
                int at = leftoverStarts[i];
                leftoverStarts[i] = leftovers.size();
                leftovers.copy(value, at);
            }
            if (count > 0) {
                leftovers.endObject(start, leftoverIds, leftoverStarts, count);
            }
            length = leftovers.size() - start;
        }

        void write(byte[] value) {
            if (content == Content.UNTYPED) {
                valueColumn.writeSlice(value, start, length);
            } else if (content == Content.OBJECT && length > 0) {
                valueColumn.writeSlice(leftovers.bytes(), start, length);
            } else {
                valueColumn.writeNull(0, level);
            }
            if (content == Content.SCALAR) {
                typedColumns[0].writeScalar(scalar);
            } else if (content == Content.OBJECT) {
                for (Place field : fields) {
                    field.write(value);
                }
            } else {
                for (LeafWriter typed : typedColumns) {
                    typed.writeNull(0, level);
                }
            }
        }
    }
}
