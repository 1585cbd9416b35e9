package dev.varve.internal.scan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.expressions.BoundsEvaluator;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.expressions.RowsMatching;
import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PruningPropertiesTest {
    @Property(seed = "1", tries = 500)
    void aResidualAgreesWithItsFilterOnEveryLiveRow(@ForAll long seed) {
        RandomTable table = new RandomTable(seed);
        for (int round = 0; round < 20; round++) {
            Filter filter = table.filter(round % 3);
            FragmentPruner pruner = new FragmentPruner(table.structure, Events.SCHEMA, filter);
            for (FakeFragment fragment : table.fragments) {
                Filter residual = pruner.residual(fragment);
                assertThat(fragment.liveRows()).allMatch(row -> row.passes(residual) == row.passes(filter));
            }
        }
    }

    @Property(seed = "2", tries = 300)
    void noLevelDropsAMatchingRow(@ForAll long seed) {
        RandomTable table = new RandomTable(seed);
        for (int round = 0; round < 20; round++) {
            Filter filter = table.filter(round % 2);
            FragmentPruner pruner = new FragmentPruner(table.structure, Events.SCHEMA, filter);
            for (FakeFragment fragment : table.fragments) {
                if (fragment.liveRows().stream().anyMatch(row -> row.passes(filter))) {
                    assertThat(pruner.mayMatch(fragment)).isTrue();
                    assertThat(pruner.mayMatch(fragment.placement())).isTrue();
                    assertThat(pruner.mayMatch(
                                    manifest(table, fragment.placement().specId())))
                            .isTrue();
                }
            }
        }
    }

    @Property(seed = "3", tries = 200)
    void oneCellIsAlwaysDecided(@ForAll long seed) {
        RandomTable table = new RandomTable(seed);
        for (FakeFragment fragment : table.fragments) {
            for (Row row : fragment.liveRows()) {
                Filter.Leaf leaf = table.leaf();
                Value cell = row.get(leaf.fieldId());
                assertThat(BoundsEvaluator.accepts(leaf, cell)).isEqualTo(row.passes(leaf));
                assertThat(BoundsEvaluator.verdict(leaf, ValueBounds.exactly(cell)))
                        .isEqualTo(row.passes(leaf) ? RowsMatching.ALL : RowsMatching.NONE);
            }
        }
    }

    private static ManifestBounds manifest(RandomTable table, int specId) {
        List<FragmentPlacement> entries = table.fragments.stream()
                .map(FakeFragment::placement)
                .filter(entry -> entry.specId() == specId)
                .toList();
        TimeRange event = null;
        TimeRange insert = null;
        for (FragmentPlacement entry : entries) {
            event = TimeRange.union(event, entry.eventTime());
            insert = TimeRange.union(insert, entry.insertTime());
        }
        List<ManifestBounds.PartitionSummary> summaries = IntStream.range(
                        0, entries.get(0).partition().size())
                .mapToObj(at -> FakeFragment.measure(
                        entries.stream().map(entry -> entry.partition().get(at)).toList()))
                .map(stats -> new ManifestBounds.PartitionSummary(
                        stats.nulls() > 0, stats.nans() > 0, stats.lower(), stats.upper()))
                .toList();
        return new ManifestBounds(specId, summaries, event, insert);
    }
}
