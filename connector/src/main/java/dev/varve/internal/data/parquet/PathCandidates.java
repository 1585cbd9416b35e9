package dev.varve.internal.data.parquet;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.Filter.Compare.Op;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Type.Kind;
import dev.varve.internal.types.Value;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.column.ColumnDescriptor;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the rows of a file that may pass a test on a path of a variant. The statistics of a typed column say nothing about the
 * values of other types, so every page that holds one of those is kept. So is every page on which the cast could fail.
 */
final class PathCandidates {
    /** The encoding of a JSON null, whose cast to any other type is NULL. */
    private static final Value JSON_NULL = new Value.Bytes(new byte[] {0});

    /** A row is a candidate if it may pass any of the checks. A shredded column holds no NaN. */
    private record Check(ColumnDescriptor column, Filter.Leaf test) {}

    private PathCandidates() {}

    static RoaringBitmap find(ParquetInput file, Filter.OnPath leaf, int from, int to) {
        return checks(file, leaf)
                .map(checks -> RoaringBitmap.or(checks.stream()
                        .map(check ->
                                new CandidateRowFinder(file, check.test, false).candidates(check.column, from, to))
                        .iterator()))
                .orElseGet(() -> RoaringBitmap.bitmapOfRange(from, to));
    }

    static List<Prefetcher.Range> dictionariesToRead(ParquetInput file, Filter.OnPath leaf, int from, int to) {
        return checks(file, leaf).orElse(List.of()).stream()
                .flatMap(check -> new CandidateRowFinder(file, check.test, false)
                        .dictionariesToRead(check.column, from, to).stream())
                .toList();
    }

    /** Empty if the file's statistics cannot rule any row out. */
    private static Optional<List<Check>> checks(ParquetInput file, Filter.OnPath leaf) {
        StoredVariant variant = StoredVariant.of(file, leaf.fieldId()).orElse(null);
        if (variant == null || variant.holdsMalformed()) {
            return Optional.empty();
        }
        StoredVariant.Place place = variant.locate(leaf.path());
        boolean endsHere = place.steps() == leaf.path().steps().size();
        if (endsHere && !place.shredding().fields().isEmpty()) {
            return Optional.empty();
        }
        List<Check> checks = new ArrayList<>();
        checks.add(new Check(
                variant.descriptor(place.column(ShreddedSchemas.VALUE)),
                new Filter.In(leaf.fieldId(), List.of(JSON_NULL), true)));
        Type stored = place.shredding().scalar();
        if (endsHere && stored != null) {
            ColumnDescriptor typed = variant.descriptor(place.column(ShreddedSchemas.TYPED_VALUE));
            testsOfTypedColumn(leaf, stored).forEach(test -> checks.add(new Check(typed, test)));
        }
        return Optional.of(checks);
    }

    private static List<Filter.Leaf> testsOfTypedColumn(Filter.OnPath leaf, Type stored) {
        Type wanted = leaf.type();
        int id = leaf.fieldId();
        if (stored.equals(wanted)) {
            return List.of(leaf.test());
        } else if (stored.kind() == Kind.LONG
                && List.of(Kind.BYTE, Kind.SHORT, Kind.INT).contains(wanted.kind())) {
            long max = wanted.kind() == Kind.BYTE
                    ? Byte.MAX_VALUE
                    : wanted.kind() == Kind.SHORT ? Short.MAX_VALUE : Integer.MAX_VALUE;
            return List.of(
                    leaf.test(),
                    new Filter.Compare(id, Op.GT, Value.of(max)),
                    new Filter.Compare(id, Op.LT, Value.of(~max)));
        } else if (stored.kind() == Kind.DECIMAL && wanted.kind() == Kind.DECIMAL && stored.scale() <= wanted.scale()) {
            BigDecimal limit = BigDecimal.TEN.pow(wanted.precision() - wanted.scale());
            return List.of(
                    leaf.test(),
                    new Filter.Compare(id, Op.GE, new Value.Dec(limit)),
                    new Filter.Compare(id, Op.LE, new Value.Dec(limit.negate())));
        } else if ((stored.kind() == Kind.LONG || stored.kind() == Kind.DECIMAL)
                && leaf.test() instanceof Filter.Compare compare
                && wanted.kind() == Kind.DOUBLE
                && compare.value() instanceof Value.Real bound
                && Math.abs(bound.value()) < Long.MAX_VALUE / 2.0) {
            return List.of(beforeRounding(compare, bound.value(), stored));
        }
        return List.of(new Filter.IsNull(id, true));
    }

    /** A test of exact numbers that passes at least those whose nearest double passes a comparison. */
    private static Filter.Leaf beforeRounding(Filter.Compare compare, double bound, Type stored) {
        boolean wantsLow = compare.op().accepts(-1);
        BigDecimal widened = new BigDecimal(wantsLow ? Math.nextUp(bound) : Math.nextDown(bound))
                .setScale(stored.scale(), wantsLow ? RoundingMode.CEILING : RoundingMode.FLOOR);
        return new Filter.Compare(
                compare.fieldId(),
                wantsLow ? Op.LE : Op.GE,
                stored.kind() == Kind.LONG ? Value.of(widened.longValueExact()) : new Value.Dec(widened));
    }
}
