package dev.varve.internal.metadata.codec;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.manifests.ManifestList;

/** A {@link ManifestList} as bytes: one zstd frame of JSON. */
public final class ManifestListFile {
    private ManifestListFile() {}

    public static byte[] encode(ManifestList list) {
        return ZstdFrames.compress(Json.write(list));
    }

    public static ManifestList decode(byte[] bytes, String path) {
        return FileErrors.decoding(path, () -> {
            ManifestList list = Json.MAPPER.readValue(
                    ZstdFrames.decompress(bytes, 0, bytes.length, ZstdFrames.MAX_CONTENT), ManifestList.class);
            if (list.manifests().stream().anyMatch(manifest -> manifest.keyMetadata() != null)) {
                throw FileErrors.unsupported(path, "encryption");
            }
            return list;
        });
    }
}
