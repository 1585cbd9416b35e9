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

/**
 * Converts a file's statistics to Iceberg's column metrics. Engines answer aggregates from the metrics, so inexact
 * statistics are left out. There are two exceptions. Iceberg also truncates the bounds of text and binary values. And no
 * aggregate can be answered from the metrics of a file with deleted rows, so they need only be true of its other rows.
 */
final class ExportedMetrics {
    private final long rows;
    private final boolean hasDeletes;
    private final Map<Integer, Long> values = new HashMap<>();
    private final Map<Integer, Long> nulls = new HashMap<>();
    private final Map<Integer, Long> nans = new HashMap<>();
    private final Map<Integer, ByteBuffer> lower = new HashMap<>();
    private final Map<Integer, ByteBuffer> upper = new HashMap<>();

    private ExportedMetrics(long rows, boolean hasDeletes) {
        this.hasDeletes = hasDeletes;
        this.rows = rows;
    }

    /** {@code stats} takes the id of a top-level column, and the id of that column or of a member inside it. */
    static Metrics of(
            Schema schema, long rows, boolean hasDeletes, BiFunction<Integer, Integer, Optional<ColumnStats>> stats) {
        ExportedMetrics metrics = new ExportedMetrics(rows, hasDeletes);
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
        // An inexact count can only be too high. So if the two counts add up to the number of rows, both are exact.
        if (stats.values() + stats.nulls() == rows) {
            values.put(field.id(), rows);
            nulls.put(field.id(), stats.nulls());
            if (type.isFloating() && stats.exact()) {
                nans.put(field.id(), stats.nans());
            }
        } else if (stats.nulls() == 0 && hasDeletes) {
            values.put(field.id(), rows);
            nulls.put(field.id(), 0L);
        }
        // Bounds that leave NaN out would make Iceberg skip rows that pass `x > 5` in SQL.
        if (stats.nans() == 0 && (stats.exact() || hasDeletes || type.isText() || type.kind() == Type.Kind.BINARY)) {
            put(lower, field, stats.lower(), prefix -> prefix);
            put(upper, field, stats.upper(), ExportedMetrics::upperBoundOfPrefix);
        }
    }

    /**
     * Records a bound. A text bound that was truncated inside a character is not valid UTF-8, so {@code boundOfPrefix}
     * makes another from its valid prefix.
     */
    private static void put(
            Map<Integer, ByteBuffer> bounds,
            Field field,
            @Nullable Value bound,
            Function<String, @Nullable String> boundOfPrefix) {
        if (bound == null) {
            return;
        }
        Object value = ExportedSchema.isValid(bound, field.type())
                ? ExportedSchema.value(bound, field.type())
                : boundOfPrefix.apply(
                        bound.toString().substring(0, bound.toString().indexOf('\uFFFD')));
        if (value != null) {
            bounds.put(field.id(), Conversions.toByteBuffer(ExportedSchema.type(field), value));
        }
    }

    /** A text that is greater than every text with this prefix, if there is one. */
    private static @Nullable String upperBoundOfPrefix(String prefix) {
        return prefix.isEmpty()
                ? null
                : UnicodeUtil.truncateStringMax(prefix + " ", prefix.codePointCount(0, prefix.length()));
    }
}
