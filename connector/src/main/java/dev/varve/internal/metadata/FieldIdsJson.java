package dev.varve.internal.metadata;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import dev.varve.internal.errors.FileErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;

/**
 * A file's field ids as one string of runs, such as {@code "1-16,20"}. Most files of a manifest have the same ids, so each
 * distinct string is parsed once and its list is shared.
 */
final class FieldIdsJson {
    private static final int MAX_FIELDS = 100_000;

    private FieldIdsJson() {}

    static final class Writer extends JsonSerializer<List<Integer>> {
        @Override
        public void serialize(List<Integer> ids, JsonGenerator out, SerializerProvider provider) throws IOException {
            FileErrors.require(ids.size() <= MAX_FIELDS, "a file has too many columns");
            StringJoiner runs = new StringJoiner(",");
            int start = 0;
            for (int end = 1; end <= ids.size(); end++) {
                if (end == ids.size() || ids.get(end) != ids.get(end - 1) + 1) {
                    runs.add(end - start == 1 ? ids.get(start).toString() : ids.get(start) + "-" + ids.get(end - 1));
                    start = end;
                }
            }
            out.writeString(runs.toString());
        }
    }

    static final class Reader extends JsonDeserializer<List<Integer>> {
        private record Parsed(List<Integer> ids) {}

        @Override
        public List<Integer> deserialize(JsonParser in, DeserializationContext context) throws IOException {
            String runs = in.getText();
            if (context.getAttribute(runs) instanceof Parsed known) {
                return known.ids();
            }
            List<Integer> ids = parse(runs);
            context.setAttribute(runs, new Parsed(ids));
            return ids;
        }

        @Override
        public Object getEmptyValue(DeserializationContext context) {
            return List.of();
        }

        private static List<Integer> parse(String runs) {
            List<Integer> ids = new ArrayList<>();
            for (String run : runs.isEmpty() ? new String[0] : runs.split(",", -1)) {
                int dash = run.indexOf('-');
                int first = Integer.parseInt(dash < 0 ? run : run.substring(0, dash));
                int last = Integer.parseInt(run.substring(dash + 1));
                FileErrors.require(
                        first <= last && last - first < MAX_FIELDS - ids.size(), "a run of field ids is out of range");
                IntStream.rangeClosed(first, last).forEach(ids::add);
            }
            return List.copyOf(ids);
        }
    }
}
