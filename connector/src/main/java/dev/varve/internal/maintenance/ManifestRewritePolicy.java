package dev.varve.internal.maintenance;

import dev.varve.internal.commit.operations.RewriteManifests;
import dev.varve.internal.metadata.manifests.ManifestFile;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Decides when a snapshot's manifests are worth rewriting. */
public record ManifestRewritePolicy(List<ManifestFile> manifests) {
    /** Whether a rewrite could fold or regroup anything. */
    public boolean isUseful() {
        return manifests.size() > entriesBySpec().size()
                || manifests.stream().anyMatch(manifest -> manifest.content() == ManifestFile.Content.CHANGES);
    }

    /** Whether there are over a quarter more manifests than the entries need. A rewrite costs as much as all of them. */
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
