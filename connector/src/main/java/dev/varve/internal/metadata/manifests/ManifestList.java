package dev.varve.internal.metadata.manifests;

import dev.varve.internal.errors.FileErrors;
import java.util.List;

/** The manifests of a snapshot. */
public record ManifestList(List<ManifestFile> manifests) {
    public ManifestList {
        manifests = List.copyOf(manifests);
        FileErrors.require(
                manifests.stream()
                                .map(manifest -> manifest.file().path())
                                .distinct()
                                .count()
                        == manifests.size(),
                "a manifest is listed twice");
    }
}
