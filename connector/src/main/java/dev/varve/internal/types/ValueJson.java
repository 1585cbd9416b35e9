package dev.varve.internal.types;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a {@link Value} as JSON that can be read without a schema. NULL, booleans and integers are written
 * as themselves. Every other value is a string with a prefix that gives its type.
 */
public final class ValueJson {
    private ValueJson() {}

    public static void write(JsonGenerator out, @Nullable Value value) throws IOException {
        if (value instanceof Value.Int number) {
            out.writeNumber(number.value());
        } else if (value instanceof Value.Bool bool) {
            out.writeBoolean(bool.value());
        } else if (value instanceof Value.Real real) {
            out.writeString("f:" + real.value());
        } else if (value instanceof Value.Dec decimal) {
            out.writeString("d:" + decimal.value());
        } else if (value instanceof Value.Bytes bytes) {
            String text = bytes.toString();
            out.writeString(
                    Value.of(text).equals(bytes)
                            ? "s:" + text
                            : "b:" + Base64.getEncoder().encodeToString(bytes.value()));
        } else {
            out.writeNull();
        }
    }

    /** Reads the value at the parser's current token. */
    public static Value read(JsonParser in) throws IOException {
        return switch (in.currentToken()) {
            case VALUE_NUMBER_INT -> Value.of(in.getLongValue());
            case VALUE_STRING -> parsePrefixed(in.getText());
            case VALUE_TRUE, VALUE_FALSE -> new Value.Bool(in.getBooleanValue());
            case VALUE_NULL -> Value.ofNull();
            default -> throw new IllegalArgumentException("'" + in.getText() + "' is not a value");
        };
    }

    private static Value parsePrefixed(String text) {
        if (text.length() < 2 || text.charAt(1) != ':') {
            throw new IllegalArgumentException("a value has no prefix");
        }
        String rest = text.substring(2);
        return switch (text.charAt(0)) {
            case 's' -> Value.of(rest);
            case 'f' -> new Value.Real(Double.parseDouble(rest));
            case 'd' -> new Value.Dec(new BigDecimal(rest));
            case 'b' -> new Value.Bytes(Base64.getDecoder().decode(rest));
            default -> throw new IllegalArgumentException("a value has an unknown prefix");
        };
    }

    public static final class Writer extends JsonSerializer<Value> {
        @Override
        public void serialize(Value value, JsonGenerator out, SerializerProvider provider) throws IOException {
            write(out, value);
        }
    }

    public static final class Reader extends JsonDeserializer<Value> {
        @Override
        public Value deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return read(in);
        }

        @Override
        public Value getNullValue(DeserializationContext context) {
            return Value.ofNull();
        }

        @Override
        public @Nullable Object getAbsentValue(DeserializationContext context) {
            return null;
        }
    }
}
