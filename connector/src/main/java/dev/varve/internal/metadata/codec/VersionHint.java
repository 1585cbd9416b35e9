package dev.varve.internal.metadata.codec;

import java.io.IOException;
import java.util.Optional;

/**
 * A version that the table is known to have reached, from which readers search for the newest. The hint may be out of
 * date. It may also be partly written, because writers overwrite it in place.
 */
public record VersionHint(String uuid, long version) {
    public static final int MAX_BYTES = 1024;

    public byte[] encode() {
        return ChecksummedJson.write(this);
    }

    /** Empty if the bytes are damaged. */
    public static Optional<VersionHint> decode(byte[] bytes) {
        try {
            return Optional.of(ChecksummedJson.read(bytes, VersionHint.class)).filter(hint -> hint.version >= 0);
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }
}
