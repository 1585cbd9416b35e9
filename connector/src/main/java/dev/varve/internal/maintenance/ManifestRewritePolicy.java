package dev.varve.internal.maintenance;

import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.metadata.manifests.ManifestFile;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Decides when a snapshot's manifests are worth rewriting. */
public record ManifestRewritePolicy(List<ManifestFile> manifests) {
    /** Whether a rewrite could improve anything: a spec has several manifests, or there is a manifest of changes. */
    public boolean isUseful() {
        return manifests.size() > entriesBySpec().size()
                || manifests.stream().anyMatch(manifest -> manifest.content() == ManifestFile.Content.CHANGES);
    }

    /**
     * Whether the number of manifests exceeds what the entries need by more than a quarter. A rewrite reads and writes
     * every manifest, so a smaller gain is not worth the cost.
     */
    public boolean isDue() {
        long needed = entriesBySpec().values().stream()
                .mapToLong(entries -> (entries - 1) / RewriteManifests.MAX_ENTRIES + 1)
                .sum();
        return manifests.size() - needed > needed / 4;
    }

    public long bytes() {
        return manifests.stream().mapToLong(manifest -> manifest.file().size()).sum();
    }

    private Map<Integer, Long> entriesBySpec() {
        return manifests.stream()
                .filter(manifest -> manifest.content() == ManifestFile.Content.DATA)
                .collect(Collectors.groupingBy(
                        manifest -> manifest.bounds().specId(),
                        Collectors.summingLong(manifest -> manifest.counts().entries())));
    }
}
