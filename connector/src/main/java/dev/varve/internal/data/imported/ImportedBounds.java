package dev.varve.internal.data.imported;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.parquet.ParquetValues;
import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.RowsMatching;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.spark.catalyst.CalendarSettings;
import dev.varve.internal.spark.catalyst.ParquetField;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Turns an imported file's statistics for one field into bounds in the table's type. The field must not be inside a
 * list or map. Parquet's footer parser has already dropped the bounds that old writers computed with a wrong sort
 * order.
 */
final class ImportedBounds {
    private static final long MICROS_PER_MILLI = 1000;

    private final ImportedFooter footer;
    private final ColumnDescriptor column;
    private final Type wanted;
    private final boolean rebased;
    private final boolean trustsRange;
    private final boolean trustsNulls;

    /**
     * Writers treat NaN in bounds differently, so the bounds of a floating-point field are used only if
     * {@code withoutNan} is true.
     */
    ImportedBounds(ImportedFile file, ParquetField leaf, Type wanted, boolean withoutNan) {
        this.wanted = wanted;
        footer = file.footer();
        column = requireNonNull(leaf.column());
        rebased = file.rebase().datetimes() != null && !ImportedTypes.isInNanos(leaf);
        boolean decimalInBytes = wanted.kind() == Type.Kind.DECIMAL
                && column.getPrimitiveType().getPrimitiveTypeName().javaType == org.apache.parquet.io.api.Binary.class;
        trustsRange = !ImportedTypes.isStoredAs(leaf, PrimitiveTypeName.INT96)
                && (withoutNan || !wanted.isFloating())
                && (!decimalInBytes || footer.isByParquetJava());
        // Some writers leave a struct member out of the NULL count in rows where the struct itself is NULL.
        trustsNulls = column.getPath().length == 1 || footer.isByParquetJava();
    }

    /**
     * The statistics of the whole file. The result is empty unless every row group has a reliable NULL count and
     * reliable bounds.
     */
    Optional<ColumnStats> ofFile() {
        ColumnStats all = ColumnStats.allNull(0);
        for (ImportedFooter.Group group : footer.groups(0, footer.rows())) {
            long nulls = nullCount(group);
            ValueBounds bounds = of(group);
            if (nulls < 0 || (bounds.hasValue() && bounds.lower() == null)) {
                return Optional.empty();
            }
            all = all.widen(new ColumnStats(
                    bounds.lower(), bounds.upper(), group.end() - group.start() - nulls, nulls, 0, false));
        }
        // Bounds of strings and binary values are not known to be exact, because a writer may have truncated them.
        return Optional.of(new ColumnStats(
                all.lower(),
                all.upper(),
                all.values(),
                all.nulls(),
                0,
                !(all.lower() instanceof Value.Bytes) || all.lower().equals(all.upper())));
    }

    /** Removes from {@code rows} the rows of one row group that cannot pass a test. */
    void removeFailing(ImportedFooter.Group group, Filter.Leaf test, RoaringBitmap rows) {
        RowsMatching verdict = BoundsEvaluator.verdict(test, of(group));
        if (verdict == RowsMatching.NONE) {
            rows.remove((long) group.start(), group.end());
        } else if (verdict == RowsMatching.SOME && (trustsRange || test instanceof Filter.IsNull)) {
            ColumnChunkMetaData chunk = group.chunk(column);
            footer.columnIndex(chunk)
                    .ifPresent(index -> footer.offsetIndex(chunk)
                            .ifPresent(offsets -> removeFailingPages(group, index, offsets, test, rows)));
        }
    }

    private void removeFailingPages(
            ImportedFooter.Group group, ColumnIndex index, OffsetIndex offsets, Filter.Leaf test, RoaringBitmap rows) {
        List<ByteBuffer> lower = index.getMinValues();
        List<ByteBuffer> upper = index.getMaxValues();
        List<Boolean> nullPages = index.getNullPages();
        List<Long> nullCounts = trustsNulls ? index.getNullCounts() : null;
        for (int page = 0; page < offsets.getPageCount(); page++) {
            long start = group.start() + offsets.getFirstRowIndex(page);
            long end = group.start() + offsets.getLastRowIndex(page, group.end() - group.start()) + 1;
            long nulls = nullCounts == null ? -1 : nullCounts.get(page);
            // A writer that keeps no statistics flags every page as all NULL. The flag is trusted only if the NULL
            // count agrees with it.
            ValueBounds bounds = nullPages.get(page)
                    ? new ValueBounds(null, null, true, nulls != end - start)
                    : between(lower.get(page), upper.get(page), nulls != 0);
            if (BoundsEvaluator.verdict(test, bounds) == RowsMatching.NONE) {
                rows.remove(start, end);
            }
        }
    }

    private ValueBounds of(ImportedFooter.Group group) {
        Statistics<?> stats = group.chunk(column).getStatistics();
        long nulls = nullCount(group);
        return stats.hasNonNullValue()
                ? between(ByteBuffer.wrap(stats.getMinBytes()), ByteBuffer.wrap(stats.getMaxBytes()), nulls != 0)
                : new ValueBounds(null, null, nulls != 0, nulls != group.end() - group.start());
    }

    /** The number of NULLs in a row group, or -1 if it is unknown. */
    private long nullCount(ImportedFooter.Group group) {
        Statistics<?> stats = group.chunk(column).getStatistics();
        return column.getMaxDefinitionLevel() == 0
                ? 0
                : trustsNulls && stats.isNumNullsSet() ? stats.getNumNulls() : -1;
    }

    private ValueBounds between(ByteBuffer encodedLower, ByteBuffer encodedUpper, boolean hasNull) {
        Value lower = trustsRange ? decodeBound(encodedLower) : null;
        Value upper = trustsRange ? decodeBound(encodedUpper) : null;
        return lower == null || upper == null || lower.compareTo(upper) > 0
                ? new ValueBounds(null, null, hasNull, true)
                : new ValueBounds(lower, upper, hasNull, true);
    }

    /** Converts a stored bound to a value of the table's type. Returns null if the bound cannot be used. */
    private @Nullable Value decodeBound(ByteBuffer encoded) {
        PrimitiveType type = column.getPrimitiveType();
        Value value = ParquetValues.plain(type, encoded);
        if (value instanceof Value.Real real && Double.isNaN(real.value())) {
            return null;
        } else if (value instanceof Value.Dec decimal) {
            return new Value.Dec(decimal.value().setScale(wanted.scale(), RoundingMode.UNNECESSARY));
        }
        if (!(value instanceof Value.Int number)) {
            return value;
        }
        long stored = number.value();
        if (type.getLogicalTypeAnnotation() instanceof IntLogicalTypeAnnotation integer && !integer.isSigned()) {
            return integer.getBitWidth() == Long.SIZE
                    ? new Value.Dec(new BigDecimal(Long.toUnsignedString(stored))
                            .setScale(wanted.scale(), RoundingMode.UNNECESSARY))
                    : Value.of(Integer.toUnsignedLong((int) stored));
        }
        if (type.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation time && wanted.isTime()) {
            if (time.getUnit() == TimeUnit.NANOS) {
                stored = Math.floorDiv(stored, ParquetValues.NANOS_PER_MICRO);
            } else if (time.getUnit() == TimeUnit.MILLIS) {
                if (stored > Long.MAX_VALUE / MICROS_PER_MILLI || stored < Long.MIN_VALUE / MICROS_PER_MILLI) {
                    return null;
                }
                stored *= MICROS_PER_MILLI;
            }
        }
        return rebased && CalendarSettings.isAncient(wanted, stored) ? null : Value.of(stored);
    }
}
