package dev.varve.internal.maintenance;

import dev.varve.internal.config.ProtectingProperties;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TableVersion;
import dev.varve.internal.scan.FragmentPruner;
import dev.varve.internal.storage.FolderListing;
import dev.varve.internal.storage.TableStore;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.table.ScanScope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code maintain} would do to the main branch of one version. It is worked out from metadata alone. Orphans belong
 * to no version, so {@link OrphanFiles#find} tells of those. Every run also refreshes the table's exports.
 *
 * @param pastRetention the fragments that may hold rows older than {@code data-retention}
 * @param rewrites the compactions and folds
 * @param floor the oldest version that is kept now
 * @param newFloor the oldest that would be
 */
public record DueMaintenance(
        Optional<DataRetention> retention,
        List<LiveFragment> pastRetention,
        List<RewriteGroup> rewrites,
        ManifestRewritePolicy manifests,
        long floor,
        long newFloor) {

    /**
     * One thing that is done or due.
     *
     * @param count how many it concerns of what {@code unit} names
     * @param bytes absent if unknown
     */
    public record Step(
            String action,
            long count,
            String unit,
            @Nullable Long bytes) {
        public static final String DATA_RETENTION = "data_retention";
        public static final String REWRITE_DATA_FILES = "rewrite_data_files";
        public static final String REWRITE_MANIFESTS = "rewrite_manifests";
        public static final String REFRESH_EXPORTS = "refresh_exports";
        public static final String EXPIRE_SNAPSHOTS = "expire_snapshots";
        public static final String REMOVE_ORPHAN_FILES = "remove_orphan_files";

        public static Step dropping(List<LiveFragment> fragments) {
            return new Step(DATA_RETENTION, fragments.size(), "fragments", storedBytes(fragments));
        }

        /** The compactions, then the folds. */
        public static Stream<Step> rewriting(List<RewriteGroup> groups) {
            return Arrays.stream(RewriteGroup.Kind.values()).map(kind -> {
                List<LiveFragment> fragments = groups.stream()
                        .filter(group -> group.kind() == kind)
                        .flatMap(group -> group.fragments().stream())
                        .toList();
                return new Step(
                        REWRITE_DATA_FILES,
                        fragments.size(),
                        kind == RewriteGroup.Kind.FOLD ? "folded fragments" : "compacted fragments",
                        storedBytes(fragments));
            });
        }

        public static Step regrouping(ManifestRewritePolicy manifests) {
            return new Step(REWRITE_MANIFESTS, manifests.manifests().size(), "manifests", manifests.bytes());
        }

        public static Step refreshing(int exports) {
            return new Step(REFRESH_EXPORTS, exports, "exports", null);
        }

        public static Step expiring(long versions, @Nullable Long bytes) {
            return new Step(EXPIRE_SNAPSHOTS, versions, "versions", bytes);
        }

        public static Step removing(List<FolderListing.Stored> orphans) {
            return new Step(
                    REMOVE_ORPHAN_FILES,
                    orphans.size(),
                    "files",
                    orphans.stream().mapToLong(FolderListing.Stored::size).sum());
        }

        private static long storedBytes(List<LiveFragment> fragments) {
            return fragments.stream()
                    .mapToLong(live -> live.fragment().files().valueBytes())
                    .sum();
        }
    }

    public static DueMaintenance of(TableStore store, TableVersion version, Instant now) {
        TableStructure layout = version.layout();
        Optional<DataRetention> retention = DataRetention.cutoff(version.definition(), now)
                .filter(cutoff -> !ProtectingProperties.of(version.definition()).appendOnly());
        FragmentPruner expired = new FragmentPruner(
                layout, layout.schema(), retention.map(DataRetention::expired).orElse(Filter.none()));
        List<LiveFragment> fragments =
                FragmentListing.of(store, version.main(), ScanScope.ALL).fragments();
        List<LiveFragment> staying = fragments.stream()
                .filter(live -> !expired.residual(live).isAll())
                .toList();
        List<RewriteGroup> rewrites = RewritePlanner.plan(version.definition(), staying, live -> false).stream()
                .filter(group -> !group.isPremature(now))
                .toList();
        ManifestRewritePolicy manifests = new ManifestRewritePolicy(store.manifests(version.main()));
        return RetryAfterExpiry.read(
                store,
                floor -> new DueMaintenance(
                        retention,
                        fragments.stream().filter(expired::mayMatch).toList(),
                        rewrites,
                        manifests,
                        floor,
                        HistoryPolicy.DEFAULT.floor(store, version, floor, now)));
    }

    /** The steps that have something to do, in the order in which they run. */
    public List<Step> steps() {
        List<Step> steps = new ArrayList<>(List.of(Step.dropping(pastRetention)));
        Step.rewriting(rewrites).forEach(steps::add);
        if (manifests.isDue()) {
            steps.add(Step.regrouping(manifests));
        }
        steps.add(Step.expiring(newFloor - floor, null));
        return steps.stream().filter(step -> step.count() > 0).toList();
    }
}
