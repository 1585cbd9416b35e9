package dev.varve.internal.spark.procedures;

import dev.varve.internal.config.TimeInput;
import dev.varve.internal.config.ValueParser;
import java.time.ZoneId;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** One argument of a procedure. */
public record Parameter(String name, DataType type, boolean required) {
    static final Parameter TABLE = text("table").mandatory();
    static final Parameter DRY_RUN = flag("dry_run");

    static Parameter text(String name) {
        return new Parameter(name, DataTypes.StringType, false);
    }

    static Parameter number(String name) {
        return new Parameter(name, DataTypes.LongType, false);
    }

    static Parameter flag(String name) {
        return new Parameter(name, DataTypes.BooleanType, false);
    }

    static Parameter time(String name) {
        return new Parameter(name, DataTypes.TimestampType, false);
    }

    Parameter mandatory() {
        return new Parameter(name, type, true);
    }

    boolean isFlag() {
        return type.equals(DataTypes.BooleanType);
    }

    /** Converts a Java value, or text that a user typed, to the value that {@code CALL} would pass. */
    public Object internal(Object value, ZoneId zone) {
        String what = "The argument " + name;
        String text = (value instanceof java.sql.Timestamp time ? time.toInstant() : value).toString();
        if (isFlag()) {
            return ValueParser.flag(what, text);
        } else if (type.equals(DataTypes.LongType)) {
            return ValueParser.number(what, text);
        }
        return type.equals(DataTypes.TimestampType)
                ? (Object) TimeInput.parse(what, text).instantMicros(zone)
                : text;
    }
}
