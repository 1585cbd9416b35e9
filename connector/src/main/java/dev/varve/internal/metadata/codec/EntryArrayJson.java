package dev.varve.internal.metadata.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import dev.varve.internal.errors.FileErrors;
import dev.varve.internal.metadata.manifests.ManifestEntry;
import dev.varve.internal.metadata.manifests.ManifestEntry.FragmentEntry;
import dev.varve.internal.types.Value;
import dev.varve.internal.types.ValueJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The entries of a manifest as a JSON array. If an entry has a {@link CompactEntry} form and resembles the previous
 * such entry, it is written as an array of its differences from that entry. This is a quarter as long as the full
 * object, and several times faster to parse.
 */
@JsonSerialize(using = EntryArrayJson.Writer.class)
@JsonDeserialize(using = EntryArrayJson.Reader.class)
record EntryArrayJson(List<ManifestEntry> entries) {

    static final class Writer extends JsonSerializer<EntryArrayJson> {
        @Override
        public void serialize(EntryArrayJson array, JsonGenerator out, SerializerProvider provider) throws IOException {
            FragmentEntry template = null;
            long[] previous = new long[CompactEntry.NUMBERS];
            out.writeStartArray();
            for (ManifestEntry entry : array.entries) {
                if (entry instanceof FragmentEntry fragment && CompactEntry.supports(fragment)) {
                    CompactEntry compact = CompactEntry.of(fragment);
                    if (template != null && compact.roundTrips(fragment, template)) {
                        writeDifferences(out, compact, previous);
                    } else {
                        provider.defaultSerializeValue(EntryJson.of(entry), out);
                    }
                    template = fragment;
                    previous = compact.numbers();
                } else {
                    provider.defaultSerializeValue(EntryJson.of(entry), out);
                }
            }
            out.writeEndArray();
        }

        private static void writeDifferences(JsonGenerator out, CompactEntry compact, long[] previous)
                throws IOException {
            out.writeStartArray();
            out.writeString(compact.path());
            for (List<Value> values : List.of(compact.partition(), compact.first(), compact.last())) {
                out.writeStartArray();
                for (Value value : values) {
                    ValueJson.write(out, value);
                }
                out.writeEndArray();
            }
            for (int i = 0; i < previous.length; i++) {
                out.writeNumber(compact.numbers()[i] - previous[i]);
            }
            out.writeEndArray();
        }
    }

    static final class Reader extends JsonDeserializer<EntryArrayJson> {
        @Override
        public EntryArrayJson deserialize(JsonParser in, DeserializationContext context) throws IOException {
            FileErrors.require(in.isExpectedStartArrayToken(), "its entries are no array");
            List<ManifestEntry> entries = new ArrayList<>();
            FragmentEntry template = null;
            long[] numbers = new long[CompactEntry.NUMBERS];
            while (in.nextToken() != JsonToken.END_ARRAY) {
                if (template != null && in.isExpectedStartArrayToken()) {
                    template = readDifferences(in, numbers).toEntry(template);
                    entries.add(template);
                    continue;
                }
                ManifestEntry entry = context.readValue(in, EntryJson.class).toEntry();
                entries.add(entry);
                if (entry instanceof FragmentEntry fragment && CompactEntry.supports(fragment)) {
                    template = fragment;
                    numbers = CompactEntry.of(fragment).numbers();
                }
            }
            return new EntryArrayJson(entries);
        }

        /** Reads one array of differences, and adds them to {@code numbers} in place. */
        private static CompactEntry readDifferences(JsonParser in, long[] numbers) throws IOException {
            CompactEntry compact = new CompactEntry(in.nextTextValue(), values(in), values(in), values(in), numbers);
            for (int i = 0; i < numbers.length; i++) {
                FileErrors.require(in.nextToken() == JsonToken.VALUE_NUMBER_INT, "an entry lacks a number");
                numbers[i] += in.getLongValue();
            }
            FileErrors.require(in.nextToken() == JsonToken.END_ARRAY, "an entry is too long");
            return compact;
        }

        private static List<Value> values(JsonParser in) throws IOException {
            FileErrors.require(in.nextToken() == JsonToken.START_ARRAY, "an entry lacks its partition or keys");
            List<Value> values = new ArrayList<>(2);
            while (in.nextToken() != JsonToken.END_ARRAY) {
                values.add(ValueJson.read(in));
            }
            return values;
        }
    }
}
