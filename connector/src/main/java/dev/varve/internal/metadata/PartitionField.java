package dev.varve.internal.metadata;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.time.LocalDate;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * One dimension of a partition spec, computed from a top-level column.
 *
 * @param buckets the number of buckets of a {@code BUCKET} field; else 0
 */
public record PartitionField(
        int id,
        int sourceId,
        Kind kind,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) int buckets) implements Serializable {
    private static final long MICROS_PER_HOUR = 3_600_000_000L;

    public enum Kind {
        IDENTITY,
        BUCKET,
        YEARS,
        MONTHS,
        DAYS,
        HOURS;

        public boolean isTime() {
            return this != IDENTITY && this != BUCKET;
        }
    }

    /**
     * Computes the partition value of a source value. For a time field it is the number of whole units since 1970, and
     * is negative for earlier times.
     */
    public Value apply(Type sourceType, Value source) {
        if (source.isNull() || kind == Kind.IDENTITY) {
            return source;
        }
        return Value.of(kind == Kind.BUCKET ? bucket(source) : apply(sourceType, ((Value.Int) source).value()));
    }

    /** As {@link #apply(Type, Value)}, for a time or bucket field whose source is stored as an integer. */
    public int apply(Type sourceType, long source) {
        long day = sourceType.kind() == Type.Kind.DATE ? source : Math.floorDiv(source, TimeRange.MICROS_PER_DAY);
        return switch (kind) {
            case YEARS -> LocalDate.ofEpochDay(day).getYear() - 1970;
            case MONTHS -> {
                LocalDate date = LocalDate.ofEpochDay(day);
                yield (date.getYear() - 1970) * 12 + date.getMonthValue() - 1;
            }
            case DAYS -> (int) day;
            // Hours overflow an int in the outermost 47,000 years of the timestamp range. Those times go to the first
            // or the last partition.
            case HOURS ->
                (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, Math.floorDiv(source, MICROS_PER_HOUR)));
            case BUCKET -> bucketOfHash(MurmurHash3.hash32(Long.reverseBytes(source), 0));
            case IDENTITY -> throw new IllegalStateException("An identity partition is its source value");
        };
    }

    /** 32-bit Murmur3 over the same bytes as Iceberg hashes, so that both put a row in the same bucket. */
    private int bucket(Value source) {
        if (source instanceof Value.Int number) {
            return apply(Type.of(Type.Kind.LONG), number.value());
        }
        byte[] bytes = source instanceof Value.Dec decimal
                ? decimal.value().unscaledValue().toByteArray()
                : ((Value.Bytes) source).value();
        return bucketOfHash(MurmurHash3.hash32x86(bytes));
    }

    private int bucketOfHash(int hash) {
        return (hash & Integer.MAX_VALUE) % buckets;
    }

    /** The type of this field's partition values. */
    public Type resultType(Schema schema) {
        return kind == Kind.IDENTITY ? schema.field(sourceId).type() : Type.of(Type.Kind.INT);
    }
}
