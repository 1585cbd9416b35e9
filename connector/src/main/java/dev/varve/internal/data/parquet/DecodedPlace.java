package dev.varve.internal.data.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.VectorSizes;
import dev.varve.internal.types.Type;
import dev.varve.internal.variants.Shredding;
import dev.varve.internal.variants.VariantBuffer;
import dev.varve.internal.variants.VariantKeys;
import dev.varve.internal.variants.VariantMembers;
import dev.varve.internal.variants.VariantScalar;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * The decoded vectors of a variant, or of one shredded field within it. A vector is absent if the read does not need it, or
 * if the file has no value in its column.
 */
final class DecodedPlace {
    private final byte[] key;
    private final @Nullable Type scalarType;
    private final @Nullable WritableColumnVector value;
    private final @Nullable WritableColumnVector typed;
    private final Map<String, DecodedPlace> fieldsByKey = new LinkedHashMap<>();

    /** In the order of their keys. */
    private final DecodedPlace[] fields;

    private final VariantScalar scalar = new VariantScalar();
    private final VariantMembers leftovers = new VariantMembers();
    private int lastKeyId;

    // For each field of the object that is being rebuilt, in the order of the keys.
    private int[] keyIds = {};
    private int[] starts = {};

    /** An index in {@code fields}, or the complement of an index in {@code leftovers}. */
    private int[] origins = {};

    /** The key's id in the high half, and the field's index in the low half. */
    private long[] byKeyId = {};

    DecodedPlace(
            String name,
            Shredding shredding,
            @Nullable WritableColumnVector value,
            @Nullable WritableColumnVector typed,
            VectorSizes sizes) {
        this.value = value;
        this.typed = typed;
        key = name.getBytes(UTF_8);
        scalarType = shredding.scalar();
        for (Map.Entry<String, Shredding> field : shredding.fields().entrySet()) {
            fieldsByKey.put(
                    field.getKey(), ofGroup(field.getKey(), field.getValue(), member(typed, field.getKey()), sizes));
        }
        fields = fieldsByKey.values().toArray(DecodedPlace[]::new);
        if (value != null) {
            sizes.watch(Type.of(Type.Kind.BINARY), value);
        }
        if (typed != null && scalarType != null) {
            sizes.watch(scalarType, typed);
        }
    }

    static DecodedPlace ofGroup(
            String name, Shredding shredding, @Nullable WritableColumnVector group, VectorSizes sizes) {
        return new DecodedPlace(
                name,
                shredding,
                member(group, ShreddedSchemas.VALUE),
                member(group, ShreddedSchemas.TYPED_VALUE),
                sizes);
    }

    static @Nullable WritableColumnVector member(@Nullable WritableColumnVector struct, String name) {
        if (struct == null) {
            return null;
        }
        int index = Arrays.asList(((StructType) struct.dataType()).fieldNames()).indexOf(name);
        return index < 0 ? null : struct.getChild(index);
    }

    /** Null if the key is not shredded. */
    @Nullable
    DecodedPlace field(String name) {
        return fieldsByKey.get(name);
    }

    /** The type of the typed column, or null if the place has none of its own. */
    @Nullable
    Type scalarType() {
        return scalarType;
    }

    WritableColumnVector typedVector() {
        return requireNonNull(typed);
    }

    /** Whether the row has a scalar in the typed column, or a shredded object. */
    boolean hasTyped(int row) {
        return typed != null && !typed.isNullAt(row);
    }

    boolean hasUntyped(int row) {
        return value != null && !value.isNullAt(row);
    }

    /** Whether any of a batch's rows may have an untyped value. */
    boolean hasUntypedAmong(int rows) {
        return value != null && value.numNulls() != rows;
    }

    /** A value in the variant encoding. Beside a shredded object, it is an object of the other fields. */
    byte[] untyped(int row) {
        return requireNonNull(value).getBinary(row);
    }

    /** The value in the typed column. The next call overwrites the result. */
    VariantScalar scalar(int row) {
        WritableColumnVector vector = typedVector();
        Type.Kind kind = requireNonNull(scalarType).kind();
        return switch (kind) {
            case STRING, BINARY -> {
                byte[] bytes = vector.getBinary(row);
                yield scalar.set(kind, bytes, 0, bytes.length);
            }
            case BOOLEAN -> scalar.set(kind, vector.getBoolean(row) ? 1 : 0, 0);
            case DATE -> scalar.set(kind, vector.getInt(row), 0);
            case FLOAT -> scalar.set(kind, Float.floatToRawIntBits(vector.getFloat(row)), 0);
            case DOUBLE -> scalar.set(kind, Double.doubleToRawLongBits(vector.getDouble(row)), 0);
            default -> scalar.set(kind, vector.getLong(row), scalarType.scale());
        };
    }

    /** Encodes the value that the row must have here. */
    void appendTo(VariantBuffer buffer, int row, VariantKeys keys) {
        if (!hasTyped(row)) {
            buffer.copy(untyped(row), 0);
        } else if (scalarType != null) {
            buffer.append(scalar(row));
        } else {
            appendObject(buffer, row, keys);
        }
    }

    /**
     * Lays the values out in the order of their keys' ids. That is usually the order in which Spark had them, so most variants
     * come back with the same bytes, and an update can see that they have not changed.
     */
    private void appendObject(VariantBuffer buffer, int row, VariantKeys keys) {
        byte[] others = hasUntyped(row) ? untyped(row) : null;
        int count = mergeFields(
                row, keys, others == null ? 0 : leftovers.open(others, 0).count());
        Arrays.sort(byKeyId, 0, count);
        int start = buffer.size();
        for (int i = 0; i < count; i++) {
            int field = (int) byKeyId[i];
            starts[field] = buffer.size();
            if (origins[field] >= 0) {
                fields[origins[field]].appendTo(buffer, row, keys);
            } else {
                buffer.copy(requireNonNull(others), leftovers.start(~origins[field]));
            }
        }
        buffer.endObject(start, keyIds, starts, count);
    }

    /** Lists the row's shredded fields and its other fields in the order of their keys, and returns their number. */
    private int mergeFields(int row, VariantKeys keys, int leftoverCount) {
        reserve(fields.length + leftoverCount);
        int count = 0;
        int leftover = 0;
        for (int i = 0; i < fields.length; i++) {
            DecodedPlace field = fields[i];
            if (field.hasTyped(row) || field.hasUntyped(row)) {
                for (; leftover < leftoverCount && keys.compare(leftovers.keyId(leftover), field.key) < 0; leftover++) {
                    list(count++, leftovers.keyId(leftover), ~leftover);
                }
                field.lastKeyId = keys.idOf(field.key, field.lastKeyId);
                list(count++, field.lastKeyId, i);
            }
        }
        for (; leftover < leftoverCount; leftover++) {
            list(count++, leftovers.keyId(leftover), ~leftover);
        }
        return count;
    }

    private void list(int index, int keyId, int origin) {
        keyIds[index] = keyId;
        origins[index] = origin;
        byKeyId[index] = (long) keyId << Integer.SIZE | index;
    }

    private void reserve(int count) {
        if (count > keyIds.length) {
            keyIds = new int[count];
            starts = new int[count];
            origins = new int[count];
            byKeyId = new long[count];
        }
    }
}
