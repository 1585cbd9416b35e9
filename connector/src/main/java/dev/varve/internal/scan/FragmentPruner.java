package dev.varve.internal.scan;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.RowsMatching;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Decides from metadata which manifests and fragments may have rows that pass a filter. It is thread-safe. */
public final class FragmentPruner implements ScanScope {
    private final Filter filter;
    private final Map<Integer, FieldBounds> fields = new HashMap<>();
    // Leaves are looked up by identity, because hashing a leaf walks all its values.
    private final IdentityHashMap<Filter.Leaf, BucketFilter> buckets = new IdentityHashMap<>();

    /** Every field of the filter must be in {@code schema} or be a {@link MetadataField}. */
    public FragmentPruner(TableStructure structure, Schema schema, Filter filter) {
        this.filter = filter.map(leaf -> {
            Type type = fields.computeIfAbsent(leaf.fieldId(), id -> new FieldBounds(structure, schema, id))
                    .field()
                    .type();
            if (leaf instanceof Filter.In in && !in.negated() && type.isOrdered()) {
                buckets.put(leaf, new BucketFilter(structure, type, in));
            }
            return leaf;
        });
    }

    public static FragmentPruner of(TableState table, Filter filter) {
        return new FragmentPruner(table.structure(), table.schema(), filter);
    }

    @Override
    public boolean mayMatch(ManifestBounds manifest) {
        IntFunction<ValueBounds> partitionAt =
                at -> ValueBounds.of(manifest.partitions().get(at));
        return !residual(manifest.specId(), partitionAt, field -> field.of(manifest))
                .isNone();
    }

    @Override
    public boolean mayMatch(FragmentPlacement placement) {
        return !residual(placement).isNone();
    }

    @Override
    public boolean mayMatch(LiveFragment fragment) {
        return !residual(fragment).isNone();
    }

    /**
     * The part of the filter that must still be tested row by row. It is {@link Filter#all()} if every live row
     * matches, and {@link Filter#none()} if none does. Statistics are read only for the leaves that the placement does
     * not decide.
     */
    public Filter residual(LiveFragment fragment) {
        Filter undecided = residual(fragment.placement());
        return undecided.isAll()
                ? undecided
                : BoundsEvaluator.residual(undecided, id -> field(id).of(fragment));
    }

    /** The floating-point fields in {@code residual} that are known to hold no NaN in the fragment. */
    Stream<Integer> withoutNan(LiveFragment fragment, Filter residual) {
        return residual.fieldIds().stream().filter(id -> field(id).isWithoutNan(fragment));
    }

    private Filter residual(FragmentPlacement placement) {
        if (filter.isAll()) {
            return filter;
        }

        IntFunction<ValueBounds> partitionAt =
                at -> ValueBounds.exactly(placement.partition().get(at));
        return residual(placement.specId(), partitionAt, field -> field.of(placement));
    }

    private Filter residual(
            int specId, IntFunction<ValueBounds> partitionAt, Function<FieldBounds, ValueBounds> bounds) {
        return BoundsEvaluator.simplify(filter, leaf -> {
            BucketFilter bucket = buckets.get(leaf);
            return bucket != null && bucket.excludes(specId, partitionAt)
                    ? RowsMatching.NONE
                    : BoundsEvaluator.verdict(leaf, bounds.apply(field(leaf.fieldId())));
        });
    }

    private FieldBounds field(int id) {
        return Objects.requireNonNull(fields.get(id));
    }
}
