package dev.varve.internal.data.parquet;

import static dev.varve.internal.data.parquet.ShreddedSchemas.METADATA;
import static dev.varve.internal.data.parquet.ShreddedSchemas.TYPED_VALUE;
import static dev.varve.internal.data.parquet.ShreddedSchemas.VALUE;

import dev.varve.internal.data.SparkTypes;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import dev.varve.internal.types.VariantPart;
import dev.varve.internal.types.VariantPath;
import dev.varve.internal.variants.Shredding;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.schema.GroupType;

/** Chooses the Parquet columns of one shredded variant that a read needs. They are decoded as nested structs. */
final class ShreddedProjection {
    private static final Type BINARY = Type.of(Type.Kind.BINARY);

    private final StoredVariant variant;
    private final StoredVariant.Place root;

    /** The type of each chosen column, by its Parquet path. */
    private final Map<List<String>, Type> columns = new HashMap<>();

    /** Each request is the whole variant, or a {@link VariantPart} of it. */
    ShreddedProjection(StoredVariant variant, List<Field> requests) {
        this.variant = variant;
        root = variant.locate(VariantPath.ROOT);
        for (Field request : requests) {
            VariantPart part = request.part();
            if (part == null) {
                addPath(VariantPath.ROOT);
                addMetadata();
            } else if (part.role() != VariantPart.Role.PRESENCE) {
                addPath(part.path());
            }
        }
        if (columns.isEmpty()) {
            // Any column shows in which rows the variant is NULL.
            addMetadata();
        }
    }

    FileProjection projection() {
        return project(variant.group(), root.names()).orElseThrow();
    }

    int columnCount() {
        return columns.size();
    }

    private void addPath(VariantPath path) {
        StoredVariant.Place place = variant.locate(path);
        if (place.steps() == path.steps().size()) {
            addAllWithin(path, place);
        } else {
            addValue(place);
        }
        if (variant.holdsMalformed()) {
            addValue(root);
        }
    }

    private void addAllWithin(VariantPath path, StoredVariant.Place place) {
        Shredding shredding = place.shredding();
        Type scalar = shredding.scalar();
        addValue(place);
        if (scalar != null) {
            columns.put(place.column(TYPED_VALUE), scalar);
            return;
        }
        addMetadata();
        if (shredding.isNone()) {
            // Even if it is empty, it may be the only column that shows whether the enclosing object exists.
            columns.put(place.column(VALUE), BINARY);
        }
        for (String key : shredding.fields().keySet()) {
            VariantPath field = path.then(List.of(new VariantPath.Key(key)));
            addAllWithin(field, variant.locate(field));
        }
    }

    private void addValue(StoredVariant.Place place) {
        if (!variant.isEmpty(place.column(VALUE))) {
            columns.put(place.column(VALUE), BINARY);
            addMetadata();
        }
    }

    private void addMetadata() {
        columns.put(root.column(METADATA), BINARY);
    }

    /** Empty if none of the chosen columns is within the stored field. */
    private Optional<FileProjection> project(org.apache.parquet.schema.Type stored, List<String> names) {
        if (stored.isPrimitive()) {
            return Optional.ofNullable(columns.get(names))
                    .map(type -> new FileProjection(stored, SparkTypes.stored(type), null));
        }
        GroupType group = stored.asGroupType();
        List<FileProjection> members = new ArrayList<>();
        for (org.apache.parquet.schema.Type member : group.getFields()) {
            project(
                            member,
                            Stream.concat(names.stream(), Stream.of(member.getName()))
                                    .toList())
                    .ifPresent(members::add);
        }
        return members.isEmpty() ? Optional.empty() : Optional.of(FileProjection.group(group, members));
    }
}
