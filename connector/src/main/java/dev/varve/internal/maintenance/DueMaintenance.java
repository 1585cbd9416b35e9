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
 * What {@code maintain} would do to the main branch of one version, worked out from metadata alone. Two steps are not
 * covered: the removal of orphans (see {@link OrphanFiles#preview}) and the refresh of exports, which every run does.
 *
 * @param pastRetention the fragments that may hold rows older than {@code data-retention}
 * @param rewrites the compactions and folds
 * @param floor the oldest version that is kept now
 * @param newFloor the oldest version that would be kept after expiry
 */
public record DueMaintenance(
        Optional<DataRetention> retention,
        List<LiveFragment> pastRetention,
        List<RewriteGroup> rewrites,
        ManifestRewritePolicy manifests,
        long floor,
        long newFloor) {

    /**
     * One step of maintenance that was done or is due. It is a row in the result of {@code maintain}.
     *
     * @param count the number of things that the step affects
     * @param unit what is counted, such as "fragments"
     * @param bytes the size of those things; absent if unknown
     */
    public record Step(
            String action,
            long count,
            String unit,
            @Nullable Long bytes) {
        public static final String DATA_RETENTION = "data_retention";
        public static final String REWRITE_DATA_FILES = "rewrite_data_files";
        public static final String LEFT = "left";
        public static final String REWRITE_MANIFESTS = "rewrite_manifests";
        public static final String REFRESH_EXPORTS = "refresh_exports";
        public static final String EXPIRE_SNAPSHOTS = "expire_snapshots";
        public static final String REMOVE_ORPHAN_FILES = "remove_orphan_files";

        public static Step retentionDelete(List<LiveFragment> fragments) {
            return new Step(DATA_RETENTION, fragments.size(), "fragments", storedBytes(fragments));
        }

        /** One step for the compactions, then one for the folds. */
        public static Stream<Step> dataFileRewrites(List<RewriteGroup> groups) {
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

        /** The fragments that were due to be rewritten, but that other commits kept rewriting or removing. */
        public static Step leftForLater(List<RewriteGroup> groups) {
            List<LiveFragment> fragments =
                    groups.stream().flatMap(group -> group.fragments().stream()).toList();
            return new Step(
                    LEFT, fragments.size(), "fragments that other commits kept changing", storedBytes(fragments));
        }

        /** The fragments whose old rows must stay, because the table is append-only. */
        public static Step leftPastRetention(List<LiveFragment> fragments) {
            return new Step(
                    LEFT,
                    fragments.size(),
                    "fragments past data-retention in an append-only table",
                    storedBytes(fragments));
        }

        public static Step manifestRewrite(ManifestRewritePolicy manifests) {
            return new Step(REWRITE_MANIFESTS, manifests.manifests().size(), "manifests", manifests.bytes());
        }

        public static Step exportRefresh(int exports) {
            return new Step(REFRESH_EXPORTS, exports, "exports", null);
        }

        public static Step expiry(long versions, @Nullable Long bytes) {
            return new Step(EXPIRE_SNAPSHOTS, versions, "versions", bytes);
        }

        public static Step orphanRemoval(List<FolderListing.Stored> orphans) {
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
        TableStructure structure = version.structure();
        Optional<DataRetention> retention = DataRetention.cutoff(version.definition(), now)
                .filter(cutoff -> !ProtectingProperties.of(version.definition()).appendOnly());
        FragmentPruner expired = new FragmentPruner(
                structure,
                structure.schema(),
                retention.map(DataRetention::expired).orElse(Filter.none()));
        List<LiveFragment> fragments =
                FragmentListing.of(store, version.main(), ScanScope.ALL).fragments();
        List<LiveFragment> staying = fragments.stream()
                .filter(live -> !expired.residual(live).isAll())
                .toList();
        List<RewriteGroup> rewrites =
                RewritePlanner.plan(version.definition(), staying, RewritePolicy.SCHEDULED, live -> false);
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
        List<Step> steps = new ArrayList<>(List.of(Step.retentionDelete(pastRetention)));
        Step.dataFileRewrites(rewrites).forEach(steps::add);
        if (manifests.isDue()) {
            steps.add(Step.manifestRewrite(manifests));
        }
        steps.add(Step.expiry(newFloor - floor, null));
        return steps.stream().filter(step -> step.count() > 0).toList();
    }
}
