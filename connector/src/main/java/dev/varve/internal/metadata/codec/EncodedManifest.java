package dev.varve.internal.metadata.codec;

import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.metadata.manifests.InheritedNumbers;
import dev.varve.internal.metadata.manifests.ManifestCounts;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestFile;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Encodes and decodes a manifest file. The file holds an index in a skippable zstd frame, then one frame of entries,
 * then one frame of statistics for each field.
 */
public final class EncodedManifest {
    private static final int SKIPPABLE_FRAME = 0x184D2A50;
    private static final int HEADER_BYTES = 8;

    /** The lengths of the frames that follow the index. */
    private record Index(int entries, List<Integer> fields, List<Integer> stats) {}

    private EncodedManifest() {}

    public static byte[] encode(List<EntryWithStats> entries) {
        Set<Integer> fields = new TreeSet<>();
        entries.forEach(entry -> fields.addAll(entry.stats().fieldIds()));
        byte[] body = ZstdFrames.compress(Json.write(
                new EntryArrayJson(entries.stream().map(EntryWithStats::entry).toList())));
        List<byte[]> stats =
                fields.stream().map(field -> StatsFrames.encode(entries, field)).toList();
        byte[] index = Json.write(new Index(
                body.length,
                List.copyOf(fields),
                stats.stream().map(frame -> frame.length).toList()));

        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(ByteBuffer.allocate(HEADER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(SKIPPABLE_FRAME)
                .putInt(index.length)
                .array());
        out.writeBytes(index);
        out.writeBytes(body);
        stats.forEach(out::writeBytes);
        return out.toByteArray();
    }

    /** The entries, with every inherited number taken from {@code listed}.  */
    public static List<EntryWithStats> decode(byte[] bytes, ManifestFile listed, String path) {
        return FileErrors.decoding(path, () -> {
            ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            FileErrors.require(
                    bytes.length > HEADER_BYTES && header.getInt() == SKIPPABLE_FRAME,
                    "it does not begin with an index");
            int indexLength = header.getInt();
            int offset = advance(HEADER_BYTES, indexLength, bytes);
            Index index = Json.MAPPER.readValue(bytes, HEADER_BYTES, indexLength, Index.class);
            List<ManifestEntry> stored = Json.MAPPER
                    .readValue(
                            ZstdFrames.decompress(bytes, offset, index.entries(), ZstdFrames.MAX_CONTENT),
                            EntryArrayJson.class)
                    .entries();
            offset = advance(offset, index.entries(), bytes);

            StatsFrames stats = new StatsFrames(path, stored.size());
            for (int i = 0; i < index.fields().size(); i++) {
                int start = offset;
                offset = advance(offset, index.stats().get(i), bytes);
                // Copy the frame, so that the cache does not keep the whole file in memory. The G1 collector would
                // round so large an array up to whole regions.
                stats.add(index.fields().get(i), Arrays.copyOfRange(bytes, start, offset));
            }
            FileErrors.require(offset == bytes.length, "its frames do not fill it");
            FileErrors.require(
                    ManifestCounts.of(stored).equals(listed.counts()), "its counts differ from the manifest list's");

            InheritedNumbers inherited = new InheritedNumbers(listed);
            List<EntryWithStats> entries = new ArrayList<>(stored.size());
            for (ManifestEntry each : stored) {
                ManifestEntry entry = inherited.resolve(each);
                FileErrors.require(listed.describes(entry), "an entry lies outside what the manifest list says of it");
                entries.add(new EntryWithStats(entry, stats.of(entries.size())));
            }
            return Collections.unmodifiableList(entries);
        });
    }

    private static int advance(int offset, int length, byte[] bytes) {
        FileErrors.require(length >= 0 && length <= bytes.length - offset, "a frame lies outside it");
        return offset + length;
    }
}
