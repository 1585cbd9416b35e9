package dev.varve.internal.scan;

import dev.varve.internal.expressions.ValueBounds;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.Overlay;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeColumns;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.metadata.manifests.ManifestBounds;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the bounds of one field from metadata. It combines partition values, time ranges, statistics and sort
 * certificates.
 */
final class FieldBounds {
    private final TableStructure structure;
    private final int fieldId;
    private final int columnId;
    private final Field field;
    private final Optional<MetadataField> metadata;

    /** The field must be in {@code schema}, at any depth, or be a {@link MetadataField}. */
    FieldBounds(TableStructure structure, Schema schema, int fieldId) {
        this.structure = structure;
        this.fieldId = fieldId;
        metadata = MetadataField.withId(fieldId);
        field = metadata.map(MetadataField::field).orElseGet(() -> schema.field(fieldId));
        columnId = metadata.isPresent() ? fieldId : schema.path(fieldId).get(0).id();
    }

    Field field() {
        return field;
    }

    ValueBounds of(ManifestBounds manifest) {
        return ofTimes(manifest.eventTime(), manifest.insertTime())
                .intersect(ofPartition(
                        manifest.specId(),
                        at -> ValueBounds.of(manifest.partitions().get(at))));
    }

    ValueBounds of(FragmentPlacement placement) {
        return ofTimes(placement.eventTime(), placement.insertTime())
                .intersect(ofPartition(
                        placement.specId(),
                        at -> ValueBounds.exactly(placement.partition().get(at))));
    }

    ValueBounds of(LiveFragment fragment) {
        ValueBounds fromPlacement = of(fragment.placement());
        if (metadata.isPresent()) {
            return fromPlacement.intersect(ofMetadata(metadata.get(), fragment.fragment()));
        }
        ValueBounds fromStats = stats(fragment).map(ValueBounds::of).orElse(ValueBounds.unknown());
        return fromPlacement.intersect(withoutRangeIfUnordered(fromStats.intersect(ofCertificate(fragment))));
    }

    Optional<ColumnStats> stats(LiveFragment fragment) {
        return metadata.isPresent() ? Optional.empty() : fragment.stats(columnId, fieldId);
    }

    /** Whether this is a floating-point field that is known to hold no NaN in the fragment. */
    boolean isWithoutNan(LiveFragment fragment) {
        return field.type().isFloating()
                && stats(fragment).filter(stats -> stats.nans() == 0).isPresent();
    }

    private ValueBounds withoutRangeIfUnordered(ValueBounds bounds) {
        return field.type().isOrdered() ? bounds : bounds.withoutRange();
    }

    private ValueBounds ofTimes(@Nullable TimeRange event, @Nullable TimeRange insert) {
        TimeColumns timeColumns = structure.timeColumns();
        Integer id = fieldId;
        ValueBounds bounds = id.equals(timeColumns.event()) || id.equals(timeColumns.eventEnd())
                ? ofRange(event, true)
                : ValueBounds.unknown();
        if (id.equals(timeColumns.insert()) || fieldId == MetadataField.INSERT_TIME.id()) {
            // The built-in insert time is never NULL, but a declared insert-time column may be.
            return bounds.intersect(ofRange(insert, timeColumns.insert() != null));
        }
        return bounds;
    }

    /**
     * The least or greatest long may stand for a date that is too far off to express in microseconds. Such an end of
     * the range gives no bound.
     */
    private ValueBounds ofRange(@Nullable TimeRange range, boolean hasNull) {
        if (range == null) {
            return ValueBounds.exactly(Value.ofNull());
        }
        return new ValueBounds(
                range.min() == Long.MIN_VALUE ? null : Value.of(TimePartitions.atOrAfter(field.type(), range.min())),
                range.max() == Long.MAX_VALUE ? null : Value.of(TimePartitions.atOrBefore(field.type(), range.max())),
                hasNull,
                true);
    }

    private ValueBounds ofPartition(int specId, IntFunction<ValueBounds> partitionAt) {
        List<PartitionField> fields = structure.spec(specId).fields();
        ValueBounds bounds = ValueBounds.unknown();
        for (int at = 0; at < fields.size(); at++) {
            if (fields.get(at).sourceId() == fieldId) {
                bounds = bounds.intersect(ofSource(fields.get(at).kind(), partitionAt.apply(at)));
            }
        }
        return bounds;
    }

    /**
     * Converts the bounds of a partition field to bounds of its source column. For every kind of partitioning, the
     * partition value is NULL exactly when the source is.
     */
    private ValueBounds ofSource(PartitionField.Kind kind, ValueBounds partition) {
        if (kind.isTime()
                && partition.lower() instanceof Value.Int low
                && partition.upper() instanceof Value.Int high) {
            TimePartitions times = new TimePartitions(kind, field.type());
            return new ValueBounds(
                    Value.of(times.first(low.value())), Value.of(times.last(high.value())), partition.hasNull(), true);
        }
        return kind == PartitionField.Kind.IDENTITY ? withoutRangeIfUnordered(partition) : partition.withoutRange();
    }

    /**
     * The bounds from a sort certificate that starts with this field. They can be tighter than the statistics, which
     * truncate long texts.
     */
    private ValueBounds ofCertificate(LiveFragment fragment) {
        return fragment.certificate()
                .filter(certificate -> certificate.fields().indexOf(fieldId) == 0)
                .map(certificate -> {
                    Value first = certificate.first().get(0);
                    Value last = certificate.last().get(0);
                    return last.isNull()
                            ? ValueBounds.exactly(last)
                            : new ValueBounds(first.isNull() ? null : first, last, first.isNull(), true);
                })
                .orElse(ValueBounds.unknown());
    }

    private static ValueBounds ofMetadata(MetadataField field, Fragment fragment) {
        RowLineage lineage = fragment.lineage();
        if (lineage.spilled().contains(field.id())) {
            return ValueBounds.unknown();
        }
        return switch (field) {
            case INSERT_TIME -> ValueBounds.unknown();
            case FRAGMENT -> ValueBounds.between(fragment.id(), fragment.id());
            case POSITION -> ValueBounds.between(0, fragment.rows() - 1L);
            case ROW_ID -> ValueBounds.between(lineage.firstRowId(), lineage.firstRowId() + fragment.rows() - 1);
            case CREATED_AT_VERSION -> ValueBounds.between(lineage.createdAt(), lineage.createdAt());
            case UPDATED_AT_VERSION -> ValueBounds.between(lineage.updatedAt(), newestVersion(fragment));
        };
    }

    private static long newestVersion(Fragment fragment) {
        FragmentFiles files = fragment.files();
        return Stream.concat(files.data().stream(), files.overlays().stream().map(Overlay::file))
                .mapToLong(DataFile::dataVersion)
                .reduce(fragment.lineage().updatedAt(), Math::max);
    }
}
