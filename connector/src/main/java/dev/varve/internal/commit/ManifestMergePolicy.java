package dev.varve.internal.commit;

import dev.varve.internal.metadata.manifests.ManifestFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Chooses the manifests that a commit merges. They are tiered by their number of entries, and a tier is merged when it has
 * eight, so an entry is rewritten at most four times and a list names few manifests that are not full. The members of a
 * tier were committed one after another, which keeps merged manifests close in time.
 */
final class ManifestMergePolicy {
    private static final int FAN_IN = 8;
    private static final int MAX_FAN_IN = 64;
    private static final int FULL_ENTRIES = StagedManifests.MAX_ENTRIES / 2;
    private static final int MAX_FOLD_COST_RATIO = 4;

    private record Tier(ManifestFile.Content content, int specId, int level) {}

    private ManifestMergePolicy() {}

    /** Groups of manifests, each to be rewritten as one. */
    static List<List<ManifestFile>> groupsToMerge(List<ManifestFile> manifests) {
        return manifests.stream()
                .filter(manifest -> manifest.counts().entries() < FULL_ENTRIES)
                .collect(Collectors.groupingBy(ManifestMergePolicy::tier, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(tier -> tier.size() >= FAN_IN)
                .map(tier -> tier.subList(0, Math.min(tier.size(), MAX_FAN_IN)))
                .toList();
    }

    /** The data manifests to fold a group of changes into; none if rewriting them would cost far more than merging it. */
    static List<ManifestFile> foldTargets(List<ManifestFile> changes, List<ManifestFile> manifests) {
        List<ManifestFile> targets = manifests.stream()
                .filter(manifest -> manifest.content() == ManifestFile.Content.DATA
                        && changes.stream().anyMatch(manifest::mayShareFragment))
                .toList();
        return bytes(targets) <= MAX_FOLD_COST_RATIO * bytes(changes) ? targets : List.of();
    }

    private static Tier tier(ManifestFile manifest) {
        int level = 0;
        for (int entries = manifest.counts().entries(); entries >= FAN_IN; entries /= FAN_IN) {
            level++;
        }
        return new Tier(manifest.content(), manifest.bounds().specId(), level);
    }

    private static long bytes(List<ManifestFile> manifests) {
        return manifests.stream().mapToLong(manifest -> manifest.file().size()).sum();
    }
}
