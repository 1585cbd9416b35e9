package dev.varve.internal.variants;

/** The fields of an object, in the order of their keys, or the elements of an array. One instance serves many values. */
public final class VariantMembers {
    /** Spark searches smaller objects field by field. Doing the same finds the same field, even if the keys are out of order. */
    private static final int MIN_BINARY_SEARCH = 32;

    private byte[] bytes = {};
    private int count;
    private int idWidth;
    private int offsetWidth;
    private int ids;
    private int offsets;
    private int data;

    /** Moves to the object or array that starts at {@code at}. */
    public VariantMembers open(byte[] value, int at) {
        int details = VariantBytes.details(value, at);
        boolean object = VariantBytes.isObject(value, at);
        int countWidth = (details & (object ? 16 : 4)) == 0 ? 1 : Integer.BYTES;
        bytes = value;
        count = VariantBytes.unsigned(value, at + 1, countWidth);
        idWidth = object ? ((details >> 2) & 3) + 1 : 0;
        offsetWidth = (details & 3) + 1;
        ids = at + 1 + countWidth;
        offsets = ids + count * idWidth;
        data = offsets + (count + 1) * offsetWidth;
        java.util.Objects.checkFromToIndex(at, data, value.length);
        return this;
    }

    public int count() {
        return count;
    }

    /** The number of a field's key in the variant's {@link VariantKeys}. */
    public int keyId(int member) {
        return VariantBytes.unsigned(bytes, ids + member * idWidth, idWidth);
    }

    /** Where a member's value starts. */
    public int start(int member) {
        return data + VariantBytes.unsigned(bytes, offsets + member * offsetWidth, offsetWidth);
    }

    /** Where the value of the field with this key starts, or -1 if the object has no such field. */
    public int find(VariantKeys keys, byte[] key) {
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int tried = count < MIN_BINARY_SEARCH ? low : (low + high) >>> 1;
            int order = keys.compare(keyId(tried), key);
            if (order == 0) {
                return start(tried);
            } else if (order < 0 || count < MIN_BINARY_SEARCH) {
                low = tried + 1;
            } else {
                high = tried - 1;
            }
        }
        return -1;
    }

    int end() {
        return start(count);
    }
}
