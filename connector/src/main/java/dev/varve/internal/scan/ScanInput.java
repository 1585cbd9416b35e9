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
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a scan must read: one split for each whole fragment that may hold a matching row. Each split has the parts of
 * the filters that metadata does not decide. They are worked out once, here, so that several plans can share them.
 */
public final class ScanInput {
    private final Request request;
    private final FragmentListing listing;
    private final List<Split> splits;
    private final Map<Long, LiveFragment> byId = new HashMap<>();

    /**
     * The rows that a scan should return, and the size of its tasks.
     *
     * @param required the filter that the reader must apply exactly
     * @param advisory a filter that Spark applies again, so the reader may return rows that fail it
     */
    public record Request(
            TableStructure structure, Schema schema, Filter required, Filter advisory, TaskSizing sizing) {}

    private ScanInput(Request request, FragmentListing listing, List<Split> splits) {
        this.request = request;
        this.listing = listing;
        this.splits = splits.stream()
                .sorted(Comparator.comparingLong(Split::fragmentId))
                .toList();
        listing.fragments().forEach(fragment -> byId.put(fragment.fragment().id(), fragment));
    }

    /** Reads a snapshot's manifests to find the fragments that may match. */
    public static ScanInput list(TableStore store, Snapshot snapshot, Request request) {
        SplitCollector collector = new SplitCollector(request);
        FragmentListing listing = FragmentListing.of(store, snapshot, collector);
        return new ScanInput(request, listing, collector.splits);
    }

    /** A scan of fragments that the caller has chosen. */
    public static ScanInput of(List<? extends LiveFragment> fragments, Request request) {
        SplitCollector collector = new SplitCollector(request);
        fragments.forEach(collector::mayMatch);
        return new ScanInput(
                request, new FragmentListing(List.copyOf(fragments), List.of(), 0, 0, 0), collector.splits);
    }

    /** The same scan, but the reader must also apply the advisory filter exactly. */
    public ScanInput withAdvisoryRequired() {
        return new ScanInput(
                new Request(structure(), schema(), Filter.and(required(), advisory()), Filter.all(), sizing()),
                listing,
                splits.stream().map(Split::withAdvisoryRequired).toList());
    }

    /**
     * The same scan, but the reader must apply exactly the conditions that fix a column of the sort order to one value.
     * The rows that are left are then sorted by the columns that follow it.
     */
    public ScanInput withSortColumnsFixed() {
        Filter fixing = Filter.and(advisory().conjuncts().stream()
                .filter(conjunct -> fixedValue(conjunct).isPresent()
                        && structure().sortOrder().fields().containsAll(conjunct.fieldIds()))
                .toList());
        return fixing.isAll()
                ? this
                : new ScanInput(
                        new Request(structure(), schema(), Filter.and(required(), fixing), advisory(), sizing()),
                        listing,
                        splits.stream()
                                .map(split -> split.alsoRequiring(fixing))
                                .toList());
    }

    /** The value, or NULL, that the required filter allows each column, for the columns that it allows only one. */
    public Map<Integer, Value> fixedColumns() {
        Map<Integer, Value> fixed = new HashMap<>();
        for (Filter conjunct : required().conjuncts()) {
            fixedValue(conjunct).ifPresent(value -> fixed.put(((Filter.Leaf) conjunct).fieldId(), value));
        }
        return fixed;
    }

    /** Whether metadata leaves it open that the field is NULL in a row of the scan. */
    public boolean mayBeNull(int fieldId) {
        FieldBounds bounds = field(fieldId);
        return fragments().stream().anyMatch(fragment -> bounds.of(fragment).hasNull());
    }

    /** The fragments in which, as metadata proves, every live row passes both filters. */
    public List<LiveFragment> whollyMatching() {
        return splits.stream().filter(Split::allRowsMatch).map(this::fragmentOf).toList();
    }

    private static Optional<Value> fixedValue(Filter conjunct) {
        if (conjunct instanceof Filter.In in && !in.negated() && in.values().size() == 1) {
            return Optional.of(in.values().get(0));
        }
        return conjunct instanceof Filter.IsNull test && !test.negated()
                ? Optional.of(Value.ofNull())
                : Optional.empty();
    }

    /** The same scan with more conditions in its advisory filter. They are not used to prune fragments. */
    public ScanInput advising(Filter more) {
        return new ScanInput(
                new Request(structure(), schema(), required(), Filter.and(advisory(), more), sizing()),
                listing,
                splits.stream().map(split -> split.advising(more)).toList());
    }

    /** The same scan, reading only some of its splits. */
    ScanInput only(List<Split> some) {
        return new ScanInput(request, listing, some);
    }

    public Request request() {
        return request;
    }

    public TableStructure structure() {
        return request.structure;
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

    /** The splits, by ascending fragment id. */
    List<Split> splits() {
        return splits;
    }

    /** The full metadata of a split's fragment. A split does not carry it, because splits are sent to executors. */
    LiveFragment fragmentOf(Split split) {
        return Objects.requireNonNull(byId.get(split.fragmentId()));
    }

    FieldBounds field(int fieldId) {
        return new FieldBounds(structure(), schema(), fieldId);
    }

    /** Columns as a message shows them: {@code (device, ts)}. */
    String names(List<Integer> fieldIds) {
        return fieldIds.stream().map(id -> field(id).field().name()).collect(Collectors.joining(", ", "(", ")"));
    }

    /** Prunes by both filters, and makes a split for each fragment that may match. */
    private static final class SplitCollector implements ScanScope {
        private final FragmentPruner required;
        private final FragmentPruner advisory;
        private final List<Split> splits = new ArrayList<>();

        SplitCollector(Request request) {
            required = new FragmentPruner(request.structure, request.schema, request.required);
            advisory = new FragmentPruner(request.structure, request.schema, request.advisory);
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
