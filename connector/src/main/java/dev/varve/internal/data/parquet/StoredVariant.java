package dev.varve.internal.data.parquet;

import dev.varve.internal.types.VariantPath;
import dev.varve.internal.variants.Shredding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.GroupType;

/**
 * A top-level {@code VARIANT} column that a file holds in shredded form.
 *
 * @param holdsMalformed see {@link VariantShredder#HOLDS_MALFORMED}
 */
record StoredVariant(ParquetInput file, GroupType group, Shredding shredding, boolean holdsMalformed) {
    /**
     * The deepest shredded place on a path.
     *
     * @param names the Parquet path of the place's group
     * @param steps how many of the path's steps lead to it. If that is not all, the path goes on within its {@code value}.
     */
    record Place(List<String> names, Shredding shredding, int steps) {
        List<String> column(String name) {
            return Stream.concat(names.stream(), Stream.of(name)).toList();
        }
    }

    /** Empty if the file lacks the column, or does not shred it. */
    static Optional<StoredVariant> of(ParquetInput file, int columnId) {
        return file.schema().getFields().stream()
                .filter(column -> column.getId() != null && column.getId().intValue() == columnId)
                .map(org.apache.parquet.schema.Type::asGroupType)
                .map(group ->
                        new StoredVariant(file, group, ShreddedSchemas.parse(group), file.holdsMalformedVariants()))
                .filter(variant -> !variant.shredding.isNone())
                .findFirst();
    }

    Place locate(VariantPath path) {
        List<String> names = new ArrayList<>(List.of(group.getName()));
        Shredding reached = shredding;
        int steps = 0;
        for (VariantPath.Step step : path.steps()) {
            if (!(step instanceof VariantPath.Key key) || !reached.fields().containsKey(key.name())) {
                break;
            }
            names.addAll(List.of(ShreddedSchemas.TYPED_VALUE, key.name()));
            reached = reached.fields().get(key.name());
            steps++;
        }
        return new Place(names, reached, steps);
    }

    ColumnDescriptor descriptor(List<String> names) {
        return file.schema().getColumnDescription(names.toArray(String[]::new));
    }

    /** Whether the footer shows that a column has no value in any row group. */
    boolean isEmpty(List<String> names) {
        return file.chunks(descriptor(names))
                .allMatch(chunk -> chunk.getStatistics().isNumNullsSet()
                        && chunk.getStatistics().getNumNulls() == chunk.getValueCount());
    }
}
