package dev.varve.internal.metadata.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.manifests.EntryStats;
import dev.varve.internal.metadata.manifests.EntryWithStats;
import dev.varve.internal.types.Value;
import dev.varve.internal.types.ValueJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ref.SoftReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The statistics of a manifest: for each field one frame, a JSON array with an element for each entry. */
final class StatsFrames {
    private final String path;

    private final int entries;
    private final Map<Integer, Column> columns = new HashMap<>();

    StatsFrames(String path, int entries) {
        this.path = path;

        this.entries = entries;
    }

    /** Adds the frame of a field. All frames must be added before the statistics of any entry are read. */
    void add(int fieldId, byte[] frame) {
        columns.put(fieldId, new Column(frame));
    }

    EntryStats of(int entry) {
        return new EntryStats() {
            @Override
            public @Nullable ColumnStats get(int fieldId) {
                Column column = columns.get(fieldId);
                return column == null ? null : column.values()[entry];
            }

            @Override
            public Set<Integer> fieldIds() {
                return columns.keySet();
            }
        };
    }

    static byte[] encode(List<EntryWithStats> entries, int fieldId) {
        ByteArrayOutputStream json = new ByteArrayOutputStream();
        try (JsonGenerator out = Json.MAPPER.createGenerator(json)) {
            out.writeStartArray();
            for (EntryWithStats entry : entries) {
                write(out, entry.stats().get(fieldId));
            }
            out.writeEndArray();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ZstdFrames.compress(json.toByteArray());
    }

    private static void write(JsonGenerator out, @Nullable ColumnStats stats) throws IOException {
        if (stats == null) {
            out.writeNull();
            return;
        }
        check(stats);
        out.writeStartArray();
        ValueJson.write(out, stats.lower());
        ValueJson.write(out, stats.upper());
        out.writeNumber(stats.values());
        out.writeNumber(stats.nulls());
        out.writeNumber(stats.nans());
        out.writeBoolean(stats.exact());
        out.writeEndArray();
    }

    private static @Nullable ColumnStats read(JsonParser in) throws IOException {
        if (in.nextToken() == JsonToken.VALUE_NULL) {
            return null;
        }
        FileErrors.require(in.isExpectedStartArrayToken(), "an entry's statistics are absent");
        ColumnStats stats = new ColumnStats(
                bound(in),
                bound(in),
                in.nextLongValue(-1),
                in.nextLongValue(-1),
                in.nextLongValue(-1),
                in.nextToken() == JsonToken.VALUE_TRUE);
        FileErrors.require(in.nextToken() == JsonToken.END_ARRAY, "an entry's statistics have the wrong length");
        check(stats);
        return stats;
    }

    private static @Nullable Value bound(JsonParser in) throws IOException {
        return in.nextToken() == JsonToken.VALUE_NULL ? null : ValueJson.read(in);
    }

    private static void check(ColumnStats stats) {
        FileErrors.require(
                stats.values() >= 0 && stats.nulls() >= 0 && stats.nans() >= 0, "a count of cells is negative");
    }

    private final class Column {
        private final byte[] frame;
        // Parsed statistics are ten times the size of their frame, so the garbage collector may drop them.
        private volatile SoftReference<@Nullable ColumnStats[]> parsed = new SoftReference<>(null);

        Column(byte[] frame) {
            this.frame = frame;
        }

        @Nullable
        ColumnStats[] values() {
            @Nullable ColumnStats[] values = parsed.get();
            if (values == null) {
                values = FileErrors.decoding(path, this::parse);
                parsed = new SoftReference<>(values);
            }
            return values;
        }

        private ColumnStats[] parse() throws IOException {
            try (JsonParser in =
                    Json.MAPPER.createParser(ZstdFrames.decompress(frame, 0, frame.length, ZstdFrames.MAX_CONTENT))) {
                FileErrors.require(in.nextToken() == JsonToken.START_ARRAY, "a field's statistics are no array");
                ColumnStats[] values = new ColumnStats[entries];
                for (int i = 0; i < entries; i++) {
                    values[i] = read(in);
                }
                FileErrors.require(
                        in.nextToken() == JsonToken.END_ARRAY, "a field has more statistics than there are entries");
                return values;
            }
        }
    }
}
