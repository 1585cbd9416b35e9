package dev.varve.internal.metadata.codec;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.Features;
import dev.varve.internal.metadata.TableVersion;
import java.io.IOException;
import java.util.List;

/** A {@link TableVersion} as bytes. */
public final class VersionFile {
    public static final int MAX_BYTES = 64 << 20;

    private record ReaderRequirements(int formatVersion, List<String> readerFeatures) {}

    private VersionFile() {}

    /**
     * Encodes a version and checks that the bytes can be read back. An unreadable version file would make the whole
     * table unusable.
     */
    public static byte[] encode(TableVersion version) {
        byte[] bytes = ChecksummedJson.write(version);
        FileErrors.require(bytes.length <= MAX_BYTES, "the version file would be larger than 64 MiB");
        try {
            ChecksummedJson.read(bytes, TableVersion.class);
        } catch (IOException e) {
            throw new IllegalArgumentException("the version file would be unreadable: " + e.getMessage(), e);
        }
        return bytes;
    }

    /** Decodes the file of version {@code expected}. */
    public static TableVersion decode(byte[] bytes, long expected, String path) {
        return FileErrors.decoding(path, () -> {
            // Check the format version before the checksum, because a later format may compute the checksum
            // differently.
            ReaderRequirements requirements = Json.MAPPER.readValue(bytes, ReaderRequirements.class);
            if (requirements.formatVersion() > TableVersion.FORMAT_VERSION) {
                throw FileErrors.unsupported(path, "format version " + requirements.formatVersion());
            }
            Features.checkReadable(requirements.readerFeatures(), path);
            TableVersion version = ChecksummedJson.read(bytes, TableVersion.class);
            FileErrors.require(version.formatVersion() == TableVersion.FORMAT_VERSION, "it has no format version");
            FileErrors.require(version.version() == expected, "it holds version " + version.version());
            return version;
        });
    }
}
