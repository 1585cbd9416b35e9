package dev.varve.internal.scan;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Value;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds the fragments that can hold the first rows of a sorted result. */
public final class TopNPlanner {
    /**
     * A whole fragment.
     *
     * @param bounds of the leading sort key
     * @param certified whether the rows ascend by that key
     */
    public record Candidate(Split split, ValueBounds bounds, boolean certified) implements Serializable {}

    /** The stretches of a result, first to last. An unknown bound lies beyond every value, but not beyond NULL. */
    private enum Tier {
        NULLS_FIRST,
        BEFORE_VALUES,
        VALUE,
        AFTER_VALUES,
        NULLS_LAST
    }

    /** A place in the result. The value matters only in {@link Tier#VALUE}. */
    private record Rank(Tier tier, Value value) {}

    private record Entry(Piece piece, ValueBounds bounds, Rank best) {}

    /** At most so many rows of a fragment, of which none comes after {@code worst}. */
    private record Band(Rank worst, long rows) {}

    /** So many rows of a fragment surely match, and come no later than {@code worst}. */
    private record Promise(long fragmentId, Rank worst, long rows) {}

    private final FieldBounds key;
    private final boolean descending;
    private final Rank nullRank;
    private final Comparator<Rank> earlier;

    private TopNPlanner(FieldBounds key, boolean descending, boolean nullsFirst) {
        this.key = key;
        this.descending = descending;
        nullRank = new Rank(nullsFirst ? Tier.NULLS_FIRST : Tier.NULLS_LAST, Value.ofNull());
        Comparator<Value> values = descending ? Comparator.reverseOrder() : Comparator.naturalOrder();
        earlier = Comparator.comparing(Rank::tier).thenComparing(Rank::value, values);
    }

    /**
     * The fragments that can hold one of the first {@code limit} rows, by the best key that each may have.
     *
     * @param fieldId the leading sort key, of an ordered type
     * @param onlyKey whether there is no further sort key, so that any of several tied rows will do
     */
    public static List<Candidate> plan(
            ScanInput input, int fieldId, boolean descending, boolean nullsFirst, boolean onlyKey, int limit) {
        if (limit <= 0) {
            return List.of();
        }
        TopNPlanner top = new TopNPlanner(input.field(fieldId), descending, nullsFirst);
        List<Entry> entries = OrderProof.keyed(input, input.pieces(), List.of(fieldId)).stream()
                .map(top::entry)
                .toList();
        return entries.stream()
                .filter(top.needed(entries, onlyKey, limit))
                .sorted(Comparator.comparing(Entry::best, top.earlier))
                .map(entry -> new Candidate(entry.piece.split(), entry.bounds, entry.piece.ascends()))
                .toList();
    }

    /** Once {@code limit} rows are promised by some rank, only those fragments, and any that may beat it, matter. */
    private Predicate<Entry> needed(List<Entry> entries, boolean onlyKey, int limit) {
        List<Promise> promises = entries.stream()
                .filter(entry -> entry.piece.matchesWholly())
                .flatMap(entry -> promises(entry).stream())
                .sorted(Comparator.comparing(Promise::worst, earlier))
                .toList();
        Set<Long> promisers = new HashSet<>();
        long rows = 0;
        for (Promise promise : promises) {
            promisers.add(promise.fragmentId);
            rows += promise.rows;
            if (rows >= limit) {
                return entry -> {
                    int place = earlier.compare(entry.best, promise.worst);
                    return place < 0 || (place == 0 && !onlyKey) || promisers.contains(entry.piece.id());
                };
            }
        }
        return entry -> true;
    }

    private Entry entry(Piece piece) {
        ValueBounds bounds = key.of(piece.live());
        boolean nullLeads = !bounds.hasValue() || (bounds.hasNull() && nullRank.tier == Tier.NULLS_FIRST);
        return new Entry(
                piece,
                bounds,
                nullLeads ? nullRank : rank(descending ? bounds.upper() : bounds.lower(), Tier.BEFORE_VALUES));
    }

    /** Counts may be high, so the live rows are taken to fill the latest bands first. */
    private List<Promise> promises(Entry entry) {
        long left = entry.piece.split().fragment().liveRows();
        List<Band> bands = bands(entry, left);
        bands.sort(Comparator.comparing(Band::worst, earlier.reversed()));
        List<Promise> promises = new ArrayList<>();
        for (Band band : bands) {
            long rows = Math.min(left, band.rows);
            if (rows > 0) {
                promises.add(new Promise(entry.piece.id(), band.worst, rows));
                left -= rows;
            }
        }
        return promises;
    }

    private List<Band> bands(Entry entry, long liveRows) {
        ValueBounds bounds = entry.bounds;
        ColumnStats stats =
                key.stats(entry.piece.live()).orElse(new ColumnStats(null, null, liveRows, liveRows, 0, false));
        List<Band> bands = new ArrayList<>();
        if (bounds.hasNull()) {
            bands.add(new Band(nullRank, stats.nulls()));
        }
        if (bounds.hasValue()) {
            Value upper = stats.nans() > 0 ? stats.upper() : bounds.upper();
            long numbers = stats.values() - (stats.exact() ? stats.nans() : 0);
            bands.add(new Band(rank(descending ? bounds.lower() : upper, Tier.AFTER_VALUES), numbers));
            if (stats.nans() > 0) {
                bands.add(new Band(new Rank(Tier.VALUE, ValueBounds.NAN), stats.nans()));
            }
        }
        return bands;
    }

    private static Rank rank(@Nullable Value bound, Tier ifUnknown) {
        return bound == null ? new Rank(ifUnknown, Value.ofNull()) : new Rank(Tier.VALUE, bound);
    }
}
