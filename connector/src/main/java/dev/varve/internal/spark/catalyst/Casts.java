package dev.varve.internal.spark.catalyst;

import java.time.ZoneId;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;

/** Spark's casts, outside a query. */
public final class Casts {
    private Casts() {}

    /** The internal value that {@code try_cast} gives; empty if the text is not of the type. */
    public static Optional<Object> fromText(String text, DataType type, ZoneId zone) {
        return Optional.ofNullable(new Cast(
                        new Literal(UTF8String.fromString(text), DataTypes.StringType),
                        type,
                        Option.apply(zone.getId()),
                        EvalMode.TRY())
                .eval(null));
    }
}
