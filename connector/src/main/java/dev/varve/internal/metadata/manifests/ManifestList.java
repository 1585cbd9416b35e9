package dev.varve.internal.metadata.manifests;

import dev.varve.internal.metadata.FileFaults;
import dev.varve.internal.metadata.codec.Json;
import dev.varve.internal.metadata.codec.ZstdFrames;
import java.util.List;

/** The manifests of a snapshot. As bytes it is one zstd frame of JSON. */
public record ManifestList(List<ManifestFile> manifests) {
    public ManifestList {
        manifests = List.copyOf(manifests);
        FileFaults.require(
                manifests.stream()
                                .map(manifest -> manifest.file().path())
                                .distinct()
                                .count()
                        == manifests.size(),
                "a manifest is listed twice");
    }

    public byte[] encode() {
        return ZstdFrames.compress(Json.write(this));
    }

    public static ManifestList decode(byte[] bytes, String path) {
        return FileFaults.decoding(path, () -> {
            ManifestList list = Json.MAPPER.readValue(
                    ZstdFrames.decompress(bytes, 0, bytes.length, ZstdFrames.MAX_CONTENT), ManifestList.class);
            if (list.manifests.stream().anyMatch(manifest -> manifest.keyMetadata() != null)) {
                throw FileFaults.unsupported(path, "encryption");
            }
            return list;
        });
    }
}
