package dev.varve.partitioning;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.varve.VarveException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Reads and writes the JSON definition of a space. Unknown fields and wrong types are errors, so that a typo cannot
 * silently change what a job may write.
 */
final class SpaceJson {
    static final String INVALID = "VARVE_INVALID_PARTITION_SPACE";

    private static final String KIND = "kind";
    private static final String COLUMN = "column";
    private static final String TYPE = "type";
    private static final String GRANULARITY = "granularity";
    private static final String START = "start";
    private static final String VALUES = "values";
    private static final String ALLOW_WINDOW = "allow-window";
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    private SpaceJson() {}

    static String write(PartitionSpace space) {
        ObjectNode json = JSON.createObjectNode().put(KIND, space.kind()).put(COLUMN, space.column());
        if (space instanceof TimeSpace time) {
            json.put(TYPE, word(time.type())).put(GRANULARITY, word(time.granularity()));
            TimeKey start = time.start();
            if (start != null) {
                json.put(START, start.toString());
            }
        } else if (space instanceof ListSpace list) {
            list.values().forEach(json.putArray(VALUES)::add);
        }
        return json.put(ALLOW_WINDOW, space.allowWindow()).toString();
    }

    static PartitionSpace read(String definition) {
        JsonNode json;
        try {
            json = JSON.readTree(definition.replaceFirst("^\\uFEFF", ""));
        } catch (JsonProcessingException e) {
            throw refusal("is not valid JSON: " + e.getOriginalMessage(), "Give one JSON object.");
        }
        String kind = text(json, KIND);
        return switch (kind.toLowerCase(Locale.ROOT)) {
            case TimeSpace.KIND -> readTime(json);
            case ListSpace.KIND -> readList(json);
            default -> throw refusal("has the unknown kind '" + kind + "'", "Use 'time' or 'list'.");
        };
    }

    private static TimeSpace readTime(JsonNode json) {
        allowOnly(json, List.of(KIND, COLUMN, TYPE, GRANULARITY, START, ALLOW_WINDOW));
        return new TimeSpace(
                text(json, COLUMN),
                choice(json, TYPE, TimeType.values()),
                choice(json, GRANULARITY, Granularity.values()),
                json.hasNonNull(START) ? TimeKey.parse(text(json, START)) : null,
                allowWindow(json));
    }

    private static ListSpace readList(JsonNode json) {
        allowOnly(json, List.of(KIND, COLUMN, VALUES, ALLOW_WINDOW));
        List<String> values = new ArrayList<>();
        json.path(VALUES).forEach(value -> values.add(value.textValue()));
        if (!json.path(VALUES).isArray() || values.contains(null)) {
            throw missing(VALUES, "an array of strings");
        }
        return new ListSpace(text(json, COLUMN), values, allowWindow(json));
    }

    private static void allowOnly(JsonNode json, List<String> fields) {
        json.fieldNames().forEachRemaining(field -> {
            if (!fields.contains(field)) {
                throw refusal("has the unknown field '" + field + "'", "Use only: " + String.join(", ", fields) + ".");
            }
        });
    }

    private static boolean allowWindow(JsonNode json) {
        if (json.hasNonNull(ALLOW_WINDOW) && !json.path(ALLOW_WINDOW).isBoolean()) {
            throw missing(ALLOW_WINDOW, "true or false");
        }
        return json.path(ALLOW_WINDOW).booleanValue();
    }

    private static String text(JsonNode json, String field) {
        if (!json.path(field).isTextual()) {
            throw missing(field, "a string");
        }
        return json.path(field).textValue();
    }

    private static <T extends Enum<T>> T choice(JsonNode json, String field, T[] choices) {
        String text = text(json, field);
        return Arrays.stream(choices)
                .filter(choice -> choice.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> refusal(
                        "has the unknown " + field + " '" + text + "'",
                        "Use one of: "
                                + String.join(
                                        ", ",
                                        Arrays.stream(choices)
                                                .map(SpaceJson::word)
                                                .toList()) + "."));
    }

    private static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    private static VarveException missing(String field, String expected) {
        return refusal("has no valid field '" + field + "'", "Set it to " + expected + ".");
    }

    private static VarveException refusal(String problem, String remedy) {
        return VarveException.of(INVALID, "The definition of a partition space " + problem + ".", remedy);
    }
}
