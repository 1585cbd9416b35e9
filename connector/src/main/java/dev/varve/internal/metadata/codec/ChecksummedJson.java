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
    private static final int PREFIX_LENGTH = checksumPrefix(new byte[0]).length;

    private ChecksummedJson() {}

    static byte[] write(Object value) {
        byte[] json = Json.write(value);
        byte[] members = Arrays.copyOfRange(json, 1, json.length);
        return ByteBuffer.allocate(PREFIX_LENGTH + members.length)
                .put(checksumPrefix(members))
                .put(members)
                .array();
    }

    static <T> T read(byte[] bytes, Class<T> type) throws IOException {
        FileErrors.require(bytes.length > PREFIX_LENGTH, "it is cut off");
        byte[] expected = checksumPrefix(Arrays.copyOfRange(bytes, PREFIX_LENGTH, bytes.length));
        FileErrors.require(Arrays.equals(expected, Arrays.copyOf(bytes, PREFIX_LENGTH)), "its checksum does not match");
        return Json.MAPPER.readValue(bytes, type);
    }

    private static byte[] checksumPrefix(byte[] members) {
        String crc = HexFormat.of().toHexDigits(ByteRange.of(0, members).crc32c());
        return ("{\"crc32c\":\"" + crc + "\",").getBytes(StandardCharsets.US_ASCII);
    }
}
