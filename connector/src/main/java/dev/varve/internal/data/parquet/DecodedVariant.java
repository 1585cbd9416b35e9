package dev.varve.internal.data.parquet;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.VectorSizes;
import dev.varve.internal.types.Type;
import dev.varve.internal.variants.Shredding;
import dev.varve.internal.variants.VariantBuffer;
import dev.varve.internal.variants.VariantKeys;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.jspecify.annotations.Nullable;

/** The vectors into which one {@code VARIANT} column is decoded. They hold the current batch. */
final class DecodedVariant {
    // The children of one of Spark's vectors of variants.
    static final int VALUE = 0;
    static final int METADATA = 1;

    private final WritableColumnVector column;
    private final @Nullable WritableColumnVector metadata;
    private final DecodedPlace root;
    private final VariantKeys keys = new VariantKeys();
    private final VariantBuffer buffer = new VariantBuffer();

    /** {@code column} is a vector of variants if there is no shredding. The vectors of strings are added to {@code sizes}. */
    DecodedVariant(WritableColumnVector column, Shredding shredding, VectorSizes sizes) {
        this.column = column;
        metadata =
                shredding.isNone() ? column.getChild(METADATA) : DecodedPlace.member(column, ShreddedSchemas.METADATA);
        root = shredding.isNone()
                ? new DecodedPlace("", shredding, column.getChild(VALUE), null, sizes)
                : DecodedPlace.ofGroup("", shredding, column, sizes);
        if (metadata != null) {
            sizes.watch(Type.of(Type.Kind.BINARY), metadata);
        }
    }

    DecodedPlace root() {
        return root;
    }

    boolean isNullAt(int row) {
        return column.isNullAt(row);
    }

    /** The metadata is decoded whenever a row can hold an object or an untyped value. */
    byte[] metadata(int row) {
        return requireNonNull(metadata).getBinary(row);
    }

    WritableColumnVector presenceInto(WritableColumnVector target, int rows) {
        target.putBooleans(0, rows, true);
        for (int row = 0; row < rows && column.hasNull(); row++) {
            target.putBoolean(row, !column.isNullAt(row));
        }
        return target;
    }

    WritableColumnVector rebuildInto(WritableColumnVector target, int rows) {
        target.reset();
        for (int row = 0; row < rows; row++) {
            if (column.isNullAt(row)) {
                target.putNull(row);
            } else if (root.hasTyped(row)) {
                rebuild(root, row, target);
            } else {
                target.getChild(VALUE).putByteArray(row, root.untyped(row));
                target.getChild(METADATA).putByteArray(row, metadata(row));
            }
        }
        return target;
    }

    /** Puts into a vector of variants the value that a row has at a place, with the row's own metadata. */
    void rebuild(DecodedPlace place, int row, WritableColumnVector target) {
        byte[] dictionary = metadata(row);
        buffer.clear();
        place.appendTo(buffer, row, keys.open(dictionary));
        target.getChild(VALUE).putByteArray(row, buffer.bytes(), 0, buffer.size());
        target.getChild(METADATA).putByteArray(row, dictionary);
    }
}
