package dev.varve.internal.scan;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import dev.varve.internal.types.Schema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a scan is to read: one whole split for each fragment that may hold a wanted row. What is left of the filters in each
 * fragment is worked out once, here, however many arrangements are planned from it.
 */
public final class ScanInput {
    private final Request request;
    private final FragmentListing listing;
    private final List<Split> splits;
    private final Map<Long, LiveFragment> byId = new HashMap<>();

    /**
     * Which rows are wanted, and in tasks of what size.
     *
     * @param required what the reader must apply exactly
     * @param advisory what Spark tests again
     */
    public record Request(TableStructure layout, Schema schema, Filter required, Filter advisory, TaskSizing sizing) {}

    private ScanInput(Request request, FragmentListing listing, List<Split> splits) {
        this.request = request;
        this.listing = listing;
        this.splits = splits.stream().sorted(Comparator.comparingLong(Split::fragmentId)).toList();
        listing.fragments().forEach(fragment -> byId.put(fragment.fragment().id(), fragment));
    }

    /** Reads from a snapshot's manifests the fragments that may match. */
    public static ScanInput list(TableStore store, Snapshot snapshot, Request request) {
        SplitCollector collector = new SplitCollector(request);
        FragmentListing listing = FragmentListing.of(store, snapshot, collector);
        return new ScanInput(request, listing, collector.splits);
    }

    /** A scan of fragments that the caller has chosen. */
    public static ScanInput of(List<? extends LiveFragment> fragments, Request request) {
        SplitCollector collector = new SplitCollector(request);
        fragments.forEach(collector::mayMatch);
        return new ScanInput(request, new FragmentListing(List.copyOf(fragments), List.of(), 0, 0, 0), collector.splits);
    }

    /** The same scan, with the reader applying the advisory filter exactly too. */
    public ScanInput withAdvisoryRequired() {
        return new ScanInput(
                new Request(layout(), schema(), Filter.and(required(), advisory()), Filter.all(), sizing()),
                listing,
                splits.stream().map(Split::withAdvisoryRequired).toList());
    }

    /** The same scan, reading only some of its splits. */
    ScanInput only(List<Split> some) {
        return new ScanInput(request, listing, some);
    }

    public Request request() {
        return request;
    }

    public TableStructure layout() {
        return request.layout;
    }

    public Schema schema() {
        return request.schema;
    }

    public Filter required() {
        return request.required;
    }

    public Filter advisory() {
        return request.advisory;
    }

    public TaskSizing sizing() {
        return request.sizing;
    }

    public FragmentListing listing() {
        return listing;
    }

    public List<LiveFragment> fragments() {
        return listing.fragments();
    }

    /** By ascending fragment id. */
    List<Split> splits() {
        return splits;
    }

    /** All that metadata says of a split's fragment. Splits go to executors, so they do not carry it. */
    LiveFragment fragmentOf(Split split) {
        return Objects.requireNonNull(byId.get(split.fragmentId()));
    }

    FieldBounds field(int fieldId) {
        return new FieldBounds(layout(), schema(), fieldId);
    }

    /** Columns as a message shows them: {@code (device, ts)}. */
    String names(List<Integer> fieldIds) {
        return fieldIds.stream().map(id -> field(id).field().name()).collect(Collectors.joining(", ", "(", ")"));
    }

    /** Prunes by both filters, and keeps a split for each fragment that it lets through. */
    private static final class SplitCollector implements ScanScope {
        private final FragmentPruner required;
        private final FragmentPruner advisory;
        private final List<Split> splits = new ArrayList<>();

        SplitCollector(Request request) {
            required = new FragmentPruner(request.layout, request.schema, request.required);
            advisory = new FragmentPruner(request.layout, request.schema, request.advisory);
        }

        @Override
        public boolean mayMatch(ManifestBounds manifest) {
            return required.mayMatch(manifest) && advisory.mayMatch(manifest);
        }

        @Override
        public boolean mayMatch(FragmentPlacement placement) {
            return required.mayMatch(placement) && advisory.mayMatch(placement);
        }

        @Override
        public boolean mayMatch(LiveFragment live) {
            Fragment fragment = live.fragment();
            Filter requiredLeft = fragment.liveRows() == 0 ? Filter.none() : required.residual(live);
            Filter advisoryLeft = requiredLeft.isNone() ? requiredLeft : advisory.residual(live);
            if (advisoryLeft.isNone()) {
                return false;
            }
            Set<Integer> withoutNan = requiredLeft.isAll() && advisoryLeft.isAll()
                    ? Set.of()
                    : Stream.concat(required.withoutNan(live, requiredLeft), advisory.withoutNan(live, advisoryLeft))
                            .collect(Collectors.toUnmodifiableSet());
            splits.add(new Split(fragment, 0, fragment.rows(), requiredLeft, advisoryLeft, withoutNan));
            return true;
        }
    }
}
