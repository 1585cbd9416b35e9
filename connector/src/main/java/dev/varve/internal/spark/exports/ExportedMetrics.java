package dev.varve.internal.spark.exports;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.Value;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.util.UnicodeUtil;
import org.jspecify.annotations.Nullable;

/** Turns a file's statistics into Iceberg's column metrics. Engines answer aggregates from them, so only true ones pass. */
final class ExportedMetrics {
    private final long rows;
    private final Map<Integer, Long> values = new HashMap<>();
    private final Map<Integer, Long> nulls = new HashMap<>();
    private final Map<Integer, Long> nans = new HashMap<>();
    private final Map<Integer, ByteBuffer> lower = new HashMap<>();
    private final Map<Integer, ByteBuffer> upper = new HashMap<>();

    private ExportedMetrics(long rows) {
        this.rows = rows;
    }

    /** {@code stats} is given the ids of a top-level column and of a field that it is or contains. */
    static Metrics of(Schema schema, long rows, BiFunction<Integer, Integer, Optional<ColumnStats>> stats) {
        ExportedMetrics metrics = new ExportedMetrics(rows);
        for (Field column : schema.fields()) {
            leaves(column)
                    .forEach(leaf -> stats.apply(column.id(), leaf.id()).ifPresent(known -> metrics.add(leaf, known)));
        }
        return new Metrics(rows, null, metrics.values, metrics.nulls, metrics.nans, metrics.lower, metrics.upper);
    }

    private static Stream<Field> leaves(Field field) {
        return field.type().kind() == Type.Kind.STRUCT
                ? field.type().children().stream().flatMap(ExportedMetrics::leaves)
                : Stream.of(field).filter(leaf -> leaf.type().isOrdered());
    }

    private void add(Field field, ColumnStats stats) {
        Type type = field.type();
        // Counts can only be too high, so those that add up are true.
        if (stats.values() + stats.nulls() == rows) {
            values.put(field.id(), rows);
            nulls.put(field.id(), stats.nulls());
            if (type.isFloating() && stats.exact()) {
                nans.put(field.id(), stats.nans());
            }
        }
        // Bounds that leave NaN out would make Iceberg skip rows that pass `x > 5` in SQL.
        if (stats.nans() == 0 && (stats.exact() || type.isText() || type.kind() == Type.Kind.BINARY)) {
            put(lower, field, stats.lower(), prefix -> prefix);
            put(upper, field, stats.upper(), ExportedMetrics::above);
        }
    }

    /** A text that was cut within a character gives way to a bound made from its valid prefix. */
    private static void put(
            Map<Integer, ByteBuffer> bounds,
            Field field,
            @Nullable Value bound,
            Function<String, @Nullable String> mend) {
        if (bound == null) {
            return;
        }
        Object value = ExportedSchema.isValid(bound, field.type())
                ? ExportedSchema.value(bound, field.type())
                : mend.apply(bound.toString().substring(0, bound.toString().indexOf('\uFFFD')));
        if (value != null) {
            bounds.put(field.id(), Conversions.toByteBuffer(ExportedSchema.type(field), value));
        }
    }

    /** A text above all that begin with the prefix, if there is one. */
    private static @Nullable String above(String prefix) {
        return prefix.isEmpty()
                ? null
                : UnicodeUtil.truncateStringMax(prefix + " ", prefix.codePointCount(0, prefix.length()));
    }
}
