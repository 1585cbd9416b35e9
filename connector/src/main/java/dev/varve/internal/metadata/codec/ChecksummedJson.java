package dev.varve.internal.metadata.codec;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.ByteRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;

/** A JSON object whose first member is the CRC32C of all the bytes after that member. */
final class ChecksummedJson {
    private static final int SEAL_LENGTH = seal(new byte[0]).length;

    private ChecksummedJson() {}

    static byte[] write(Object value) {
        byte[] json = Json.write(value);
        byte[] members = Arrays.copyOfRange(json, 1, json.length);
        return ByteBuffer.allocate(SEAL_LENGTH + members.length)
                .put(seal(members))
                .put(members)
                .array();
    }

    static <T> T read(byte[] bytes, Class<T> type) throws IOException {
        FileErrors.require(bytes.length > SEAL_LENGTH, "it is cut off");
        byte[] expected = seal(Arrays.copyOfRange(bytes, SEAL_LENGTH, bytes.length));
        FileErrors.require(Arrays.equals(expected, Arrays.copyOf(bytes, SEAL_LENGTH)), "its checksum does not match");
        return Json.MAPPER.readValue(bytes, type);
    }

    private static byte[] seal(byte[] members) {
        String crc = HexFormat.of().toHexDigits(ByteRange.of(0, members).crc32c());
        return ("{\"crc32c\":\"" + crc + "\",").getBytes(StandardCharsets.US_ASCII);
    }
}
