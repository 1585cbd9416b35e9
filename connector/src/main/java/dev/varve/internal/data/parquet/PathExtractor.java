package dev.varve.internal.data.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.VariantPart;
import dev.varve.internal.types.VariantPath;
import dev.varve.internal.variants.VariantBuffer;
import dev.varve.internal.variants.VariantBytes;
import dev.varve.internal.variants.VariantKeys;
import dev.varve.internal.variants.VariantMembers;
import dev.varve.internal.variants.VariantScalar;
import java.util.List;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/** Fills the typed and the untyped {@link VariantPart} of one path, batch by batch. A row has a value in at most one of them. */
final class PathExtractor {
    private static final byte[] NO_KEYS = VariantKeys.empty();
    private static final Type LONG = Type.of(Type.Kind.LONG);

    private final DecodedVariant variant;
    private final List<VariantPath.Step> steps;
    private final byte[][] stepKeys;
    private final Type wanted;

    /** The deepest shredded place on the path, and the number of steps that lead to it. */
    private final DecodedPlace place;

    private final int placeSteps;
    private final WritableColumnVector converted;
    private final WritableColumnVector untyped;
    private final VariantKeys keys = new VariantKeys();
    private final VariantMembers members = new VariantMembers();
    private final VariantScalar scalar = new VariantScalar();
    private final VariantBuffer buffer = new VariantBuffer();
    private WritableColumnVector typed;

    private enum Result {
        NOTHING,
        TYPED,
        UNTYPED
    }

    PathExtractor(DecodedVariant variant, VariantPart part, int batchRows) {
        this.variant = variant;
        steps = part.path().steps();
        stepKeys = steps.stream()
                .map(step -> step instanceof VariantPath.Key key ? key.name().getBytes(UTF_8) : new byte[0])
                .toArray(byte[][]::new);
        wanted = part.wanted();
        DecodedPlace reached = variant.root();
        int taken = 0;
        for (VariantPath.Step step : steps) {
            DecodedPlace field = step instanceof VariantPath.Key key ? reached.field(key.name()) : null;
            if (field == null) {
                break;
            }
            reached = field;
            taken++;
        }
        place = reached;
        placeSteps = taken;
        converted = SparkTypes.vector(wanted, batchRows);
        untyped = SparkTypes.vector(Type.of(Type.Kind.VARIANT), batchRows);
        typed = converted;
    }

    WritableColumnVector typed() {
        return typed;
    }

    WritableColumnVector untyped() {
        return untyped;
    }

    void extract(int rows) {
        untyped.reset();
        if (placeSteps == steps.size() && !place.hasUntypedAmong(rows) && !mayBeWhole(rows) && takeTypedColumn(rows)) {
            untyped.putNulls(0, rows);
            return;
        }
        typed = converted;
        converted.reset();
        for (int row = 0; row < rows; row++) {
            Result result = variant.isNullAt(row) ? Result.NOTHING : extractRow(row);
            if (result != Result.TYPED) {
                converted.putNull(row);
            }
            if (result != Result.UNTYPED) {
                untyped.putNull(row);
            }
        }
    }

    /** Serves a batch from the typed column alone, without looking at each row's type. Returns false if it cannot. */
    private boolean takeTypedColumn(int rows) {
        if (wanted.equals(place.scalarType())) {
            typed = place.typedVector();
            return true;
        } else if (wanted.kind() != Type.Kind.INT || !LONG.equals(place.scalarType())) {
            return false;
        }
        WritableColumnVector longs = place.typedVector();
        typed = converted;
        converted.reset();
        boolean allFit = true;
        for (int row = 0; row < rows; row++) {
            if (longs.isNullAt(row)) {
                converted.putNull(row);
            } else {
                long number = longs.getLong(row);
                allFit &= number == (int) number;
                converted.putInt(row, (int) number);
            }
        }
        return allFit;
    }

    /** Whether a row may have its whole variant in the top-level {@code value}, as a malformed object does. */
    private boolean mayBeWhole(int rows) {
        return variant.root().hasUntypedAmong(rows);
    }

    private Result extractRow(int row) {
        if (placeSteps == steps.size() && place.hasTyped(row)) {
            return fromTyped(row);
        } else if (place.hasUntyped(row)) {
            return fromUntyped(place.untyped(row), placeSteps, row);
        }
        DecodedPlace root = variant.root();
        return root.hasUntyped(row) && !root.hasTyped(row) ? fromUntyped(root.untyped(row), 0, row) : Result.NOTHING;
    }

    private Result fromTyped(int row) {
        if (place.scalarType() == null) {
            variant.rebuild(place, row, untyped);
            return Result.UNTYPED;
        }
        VariantScalar value = place.scalar(row);
        if (SimpleCasts.put(value, wanted, converted, row)) {
            return Result.TYPED;
        }
        buffer.clear();
        buffer.append(value);
        return putUntyped(buffer.bytes(), 0, buffer.size(), NO_KEYS, row);
    }

    /** Follows the path within an encoded value, from the step {@code firstStep} on. */
    private Result fromUntyped(byte[] value, int firstStep, int row) {
        byte[] metadata = variant.metadata(row);
        try {
            keys.open(metadata);
            int at = 0;
            for (int step = firstStep; step < steps.size() && at >= 0; step++) {
                at = follow(value, at, step);
            }
            if (at < 0 || (scalar.read(value, at).kind() == Type.Kind.VOID && wanted.kind() != Type.Kind.VARIANT)) {
                return Result.NOTHING;
            } else if (SimpleCasts.put(scalar, wanted, converted, row)) {
                return Result.TYPED;
            }
            boolean hasKeys = VariantBytes.isObject(value, at) || VariantBytes.isArray(value, at);
            return putUntyped(value, at, VariantBytes.size(value, at), hasKeys ? metadata : NO_KEYS, row);
        } catch (IndexOutOfBoundsException | IllegalArgumentException malformed) {
            // An empty value is malformed too, so Spark raises its error if the query evaluates this row.
            return putUntyped(value, 0, 0, NO_KEYS, row);
        }
    }

    /** Where the value is that one step leads to, or -1 if there is none. */
    private int follow(byte[] value, int at, int step) {
        if (steps.get(step) instanceof VariantPath.Index index) {
            return VariantBytes.isArray(value, at)
                            && index.position() < members.open(value, at).count()
                    ? members.start(index.position())
                    : -1;
        }
        return VariantBytes.isObject(value, at) ? members.open(value, at).find(keys, stepKeys[step]) : -1;
    }

    private Result putUntyped(byte[] value, int start, int length, byte[] metadata, int row) {
        untyped.getChild(DecodedVariant.VALUE).putByteArray(row, value, start, length);
        untyped.getChild(DecodedVariant.METADATA).putByteArray(row, metadata);
        return Result.UNTYPED;
    }
}
