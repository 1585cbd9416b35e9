package dev.varve.internal.metadata.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.module.SimpleModule;
import dev.varve.internal.metadata.SnapshotSummary;
import dev.varve.internal.types.Value;
import dev.varve.internal.types.ValueJson;
import java.util.List;
import java.util.Map;

/** Maps records to JSON. Names are in kebab case. Nulls, empty collections and {@code false} are left out. */
final class Json {
    static final ObjectMapper MAPPER = mapper();

    private Json() {}

    static byte[] write(Object value) {
        try {
            return MAPPER.writeValueAsBytes(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e.getOriginalMessage(), e);
        }
    }

    private static ObjectMapper mapper() {
        ObjectMapper mapper = new ObjectMapper()
                .setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE)
                .setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
                .setDefaultPropertyInclusion(Include.NON_NULL)
                // Unknown members are safe to ignore: a writer that adds an essential one also records a reader
                // feature.
                .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .registerModule(new SimpleModule()
                        .addSerializer(Value.class, new ValueJson.Writer())
                        .addDeserializer(Value.class, new ValueJson.Reader())
                        .addSerializer(SnapshotSummary.class, new SummaryJson.Writer())
                        .addDeserializer(SnapshotSummary.class, new SummaryJson.Reader()));
        for (Class<?> collection : List.of(List.class, Map.class)) {
            mapper.configOverride(collection)
                    .setIncludeAsProperty(JsonInclude.Value.construct(Include.NON_EMPTY, Include.ALWAYS))
                    .setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
        }
        mapper.configOverride(boolean.class)
                .setIncludeAsProperty(JsonInclude.Value.construct(Include.NON_DEFAULT, Include.ALWAYS));
        return mapper;
    }
}
