package dev.varve.internal.commit;

import dev.varve.internal.metadata.manifests.ManifestFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Chooses the manifests that a commit merges. Manifests are grouped into tiers by their number of entries, and a tier
 * is merged when it has eight manifests. As a result, an entry is rewritten at most four times, and a snapshot has few
 * small manifests. The manifests of a tier were committed one after another, so a merged manifest covers a short
 * period.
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

    /**
     * Chooses the data manifests into which a group of change manifests is folded. It chooses none if they are much
     * larger than the changes, because merging the changes alone is then far cheaper.
     */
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
