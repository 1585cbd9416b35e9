package dev.varve.internal.data.parquet;

import dev.varve.internal.data.ReadBudget;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.variants.Shredding;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Plans how one file serves a list of columns in which variants may occur, whole or in parts. Each variant is decoded once,
 * however many of its parts are wanted.
 */
public final class VariantColumns {
    /** The decoder has vectors for a column's values and for its two kinds of level. */
    private static final int VECTORS_PER_COLUMN = 2;

    private final List<Field> wanted;
    private final List<Field> stored = new ArrayList<>();

    /** For each wanted column, its index in {@code stored}. */
    private final int[] sources;

    private final Map<Integer, Shredding> shreddings = new HashMap<>();
    private final Map<Integer, FileProjection> projections = new HashMap<>();
    private int shreddedColumns;

    /** For a file whose decoder returns every variant whole. */
    public VariantColumns(List<Field> wanted) {
        this.wanted = wanted;
        sources = new int[wanted.size()];
        Map<Integer, Integer> indexOfVariant = new HashMap<>();
        for (int i = 0; i < sources.length; i++) {
            Field column = wanted.get(i);
            boolean isVariant = column.part() != null || column.type().kind() == Type.Kind.VARIANT;
            sources[i] = isVariant ? indexOfVariant.computeIfAbsent(column.id(), id -> stored.size()) : stored.size();
            if (sources[i] == stored.size()) {
                stored.add(isVariant ? Field.optional(column.id(), column.name(), Type.of(Type.Kind.VARIANT)) : column);
            }
        }
    }

    /** For a file that Varve wrote, which may shred the variants. */
    VariantColumns(List<Field> wanted, ParquetInput file) {
        this(wanted);
        for (Field column : stored) {
            if (column.type().kind() == Type.Kind.VARIANT) {
                StoredVariant.of(file, column.id()).ifPresent(variant -> addShredded(column.id(), variant));
            }
        }
    }

    /** The top-level columns to decode. None of them is a part of a variant. */
    public List<Field> stored() {
        return stored;
    }

    /** What to decode of the shredded variants, by id. */
    Map<Integer, FileProjection> projections() {
        return projections;
    }

    /** Opens a reader of the wanted columns, given a way to open one of the {@link #stored} columns. */
    public ColumnReader reader(ReadBudget budget, Function<ReadBudget, ColumnReader> openStored) {
        if (shreddings.isEmpty() && wanted.stream().allMatch(column -> column.part() == null)) {
            return openStored.apply(budget);
        }
        List<Field> vectors = new ArrayList<>(stored);
        vectors.addAll(Collections.nCopies(
                VECTORS_PER_COLUMN * shreddedColumns, Field.optional(0, "", Type.of(Type.Kind.LONG))));
        ReadBudget share = budget.forColumns(vectors, budget.batchRows());
        return new VariantReader(
                openStored.apply(share),
                wanted,
                sources,
                shreddings,
                share.batchRows(),
                ReadBudget.minRowBytes(vectors));
    }

    private void addShredded(int id, StoredVariant variant) {
        ShreddedProjection projection = new ShreddedProjection(
                variant, wanted.stream().filter(column -> column.id() == id).toList());
        shreddings.put(id, variant.shredding());
        projections.put(id, projection.projection());
        shreddedColumns += projection.columnCount();
    }
}
