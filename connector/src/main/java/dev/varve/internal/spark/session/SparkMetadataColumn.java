package dev.varve.internal.spark.session;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import java.util.Arrays;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** A metadata column, as Spark sees it. */
public record SparkMetadataColumn(Field field) implements MetadataColumn {
    public static MetadataColumn[] of(TableState table) {
        return Arrays.stream(MetadataField.values())
                .map(field -> new SparkMetadataColumn(table.typed(field.field())))
                .toArray(MetadataColumn[]::new);
    }

    @Override
    public String name() {
        return field.name();
    }

    @Override
    public DataType dataType() {
        return SparkTypes.stored(field.type());
    }

    @Override
    public boolean isNullable() {
        return !field.required();
    }

    /**
     * A row-level statement asks for every metadata column, so that its condition can use them. Its writer needs only
     * the fragment and the position. This metadata tells Spark 4 to read the others only if the statement uses them.
     */
    @SuppressWarnings("MissingOverride") // Since Spark 4.0.
    public @Nullable String metadataInJSON() {
        return field.id() == MetadataField.FRAGMENT.id() || field.id() == MetadataField.POSITION.id()
                ? null
                : "{\"__preserve_on_delete\": false, \"__preserve_on_update\": false}";
    }

    @Override
    public @Nullable String comment() {
        return field.comment();
    }
}
