package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.data.VectorSizes;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.VariantPart;
import dev.varve.internal.variants.Shredding;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.roaringbitmap.RoaringBitmap;

/** Turns the columns that another reader decodes into whole variants and parts of variants. Other columns pass through. */
final class VariantReader implements ColumnReader {
    private final ColumnReader stored;
    private final List<Field> wanted;
    private final int[] sources;
    private final Map<Integer, Shredding> shreddings;
    private final int batchRows;
    private final long minRowBytes;
    private final VectorSizes sizes = new VectorSizes();

    /** By column id. */
    private final Map<Integer, DecodedVariant> variants = new HashMap<>();

    /** By column id and part. One extractor fills both the typed and the untyped part of a path. */
    private final Map<List<Object>, PathExtractor> extractors = new LinkedHashMap<>();

    /** For each wanted column, what gives its vector for a batch of some number of rows. */
    private final List<IntFunction<WritableColumnVector>> outputs = new ArrayList<>();

    /**
     * @param sources for each wanted column, its index among those of {@code stored}
     * @param shreddings the variants that {@code stored} returns as structs of their shredded columns, by id
     * @param minRowBytes the size of a row in the vectors of {@code stored}, not counting strings
     */
    VariantReader(
            ColumnReader stored,
            List<Field> wanted,
            int[] sources,
            Map<Integer, Shredding> shreddings,
            int batchRows,
            long minRowBytes) {
        this.stored = stored;
        this.wanted = wanted;
        this.sources = sources;
        this.shreddings = shreddings;
        this.batchRows = batchRows;
        this.minRowBytes = minRowBytes;
    }

    @Override
    public void select(RoaringBitmap rows) {
        stored.select(rows);
    }

    @Override
    public WritableColumnVector[] next(int rows) {
        WritableColumnVector[] decoded = stored.next(rows);
        // A reader returns the same vectors for every batch.
        for (int i = outputs.size(); i < sources.length; i++) {
            outputs.add(output(wanted.get(i), decoded[sources[i]]));
        }
        sizes.measure();
        extractors.values().forEach(extractor -> extractor.extract(rows));
        return outputs.stream().map(output -> output.apply(rows)).toArray(WritableColumnVector[]::new);
    }

    @Override
    public Collection<SizedPages> pages() {
        return stored.pages();
    }

    @Override
    public long heldBytes() {
        return stored.heldBytes() + batchRows * minRowBytes + sizes.heldBytes();
    }

    @Override
    public int maxBatchRows() {
        return batchRows;
    }

    @Override
    public boolean isWasteful(ReadBudget budget) {
        return sizes.isWasteful(budget);
    }

    @Override
    public long pagesRead() {
        return stored.pagesRead();
    }

    @Override
    public long pagesWithin(int from, int to) {
        return stored.pagesWithin(from, to);
    }

    private IntFunction<WritableColumnVector> output(Field column, WritableColumnVector decoded) {
        VariantPart part = column.part();
        Shredding shredding = shreddings.getOrDefault(column.id(), Shredding.NONE);
        if (part == null && shredding.isNone()) {
            return rows -> decoded;
        }
        DecodedVariant variant =
                variants.computeIfAbsent(column.id(), id -> new DecodedVariant(decoded, shredding, sizes));
        if (part == null) {
            WritableColumnVector whole = SparkTypes.vector(column.type(), batchRows);
            return rows -> variant.rebuildInto(whole, rows);
        } else if (part.role() == VariantPart.Role.PRESENCE) {
            WritableColumnVector present = SparkTypes.vector(Type.of(Type.Kind.BOOLEAN), batchRows);
            return rows -> variant.presenceInto(present, rows);
        }
        PathExtractor extractor = extractors.computeIfAbsent(
                List.of(column.id(), part.path(), part.wanted()), key -> new PathExtractor(variant, part, batchRows));
        return rows -> part.role() == VariantPart.Role.TYPED ? extractor.typed() : extractor.untyped();
    }
}
