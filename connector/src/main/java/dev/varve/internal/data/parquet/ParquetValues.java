package dev.varve.internal.data.parquet;

import dev.varve.internal.types.Value;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/**
 * Converts between {@link Value}s and the physical values of a file. It uses the type in the file, which may differ
 * from the table's current type.
 */
public final class ParquetValues {
    public static final long NANOS_PER_MICRO = 1000;
    /** The greatest precision of a {@code TIME} that microseconds hold. */
    public static final int MICROS_DIGITS = 6;

    private ParquetValues() {}

    /** Decodes a value in Parquet's plain encoding, which statistics and page indexes use. */
    public static Value plain(PrimitiveType type, ByteBuffer encoded) {
        ByteBuffer buffer = encoded.duplicate().order(ByteOrder.LITTLE_ENDIAN);
        return switch (type.getPrimitiveTypeName()) {
            case BOOLEAN -> new Value.Bool(buffer.get() != 0);
            case INT32 -> integer(type, buffer.getInt());
            case INT64 -> integer(type, buffer.getLong());
            case FLOAT -> new Value.Real(buffer.getFloat());
            case DOUBLE -> new Value.Real(buffer.getDouble());
            default -> bytes(type, Binary.fromReusedByteBuffer(buffer).getBytes());
        };
    }

    static Value dictionaryEntry(PrimitiveType type, org.apache.parquet.column.Dictionary dictionary, int id) {
        return switch (type.getPrimitiveTypeName()) {
            case INT32 -> integer(type, dictionary.decodeToInt(id));
            case INT64 -> integer(type, dictionary.decodeToLong(id));
            case FLOAT -> new Value.Real(dictionary.decodeToFloat(id));
            case DOUBLE -> new Value.Real(dictionary.decodeToDouble(id));
            default -> bytes(type, dictionary.decodeToBinary(id).getBytes());
        };
    }

    /** Whether a column chunk with this bloom filter could hold a value that SQL finds equal to {@code value}. */
    static boolean mayContain(
            org.apache.parquet.column.values.bloomfilter.BloomFilter bloom, PrimitiveType type, Value value) {
        boolean is32Bit = type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.INT32
                || type.getPrimitiveTypeName() == PrimitiveType.PrimitiveTypeName.FLOAT;
        if (value instanceof Value.Int number && !isTimeOfDay(type)) {
            return bloom.findHash(is32Bit ? bloom.hash((int) number.value()) : bloom.hash(number.value()));
        } else if (value instanceof Value.Bytes bytes) {
            return bloom.findHash(bloom.hash(Binary.fromConstantByteArray(bytes.value())));
        } else if (value instanceof Value.Real real && real.value() != 0 && !Double.isNaN(real.value())) {
            // Zero and NaN have several bit patterns, and so several hashes.
            return bloom.findHash(is32Bit ? bloom.hash((float) real.value()) : bloom.hash(real.value()));
        }
        return true;
    }

    private static Value integer(PrimitiveType type, long stored) {
        if (type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return new Value.Dec(BigDecimal.valueOf(stored, decimal.getScale()));
        }
        return Value.of(isTimeOfDay(type) ? stored * nanosPerUnit(type) : stored);
    }

    /**
     * The number of nanoseconds in one stored unit of a {@code TIME} column. Files of one table may use different
     * units.
     */
    static long nanosPerUnit(PrimitiveType time) {
        return switch (((LogicalTypeAnnotation.TimeLogicalTypeAnnotation) time.getLogicalTypeAnnotation()).getUnit()) {
            case MILLIS -> NANOS_PER_MICRO * 1000;
            case MICROS -> NANOS_PER_MICRO;
            case NANOS -> 1;
        };
    }

    private static Value bytes(PrimitiveType type, byte[] stored) {
        if (type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.DecimalLogicalTypeAnnotation decimal) {
            return new Value.Dec(new BigDecimal(new BigInteger(stored), decimal.getScale()));
        }
        return new Value.Bytes(stored);
    }

    private static boolean isTimeOfDay(PrimitiveType type) {
        return type.getLogicalTypeAnnotation() instanceof LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
    }
}
