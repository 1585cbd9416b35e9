package dev.varve.internal.maintenance;

import dev.varve.internal.metadata.DataFile;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.ImportMapping;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.table.EmptyPartitionRecord;
import dev.varve.internal.table.FragmentListing;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.MetadataField;
import dev.varve.internal.types.Type;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds where values that no query can see any more are still stored. */
public final class ErasedValues {
    private final TableStructure layout;
    private final Set<Integer> fieldIds;

    public ErasedValues(TableStructure layout) {
        this.layout = layout;
        fieldIds = layout.schema().fields().stream()
                .flatMap(Field::tree)
                .map(Field::id)
                .collect(Collectors.toSet());
    }

    /** Whether metadata shows that a fragment holds deleted rows, superseded cells, or anything of a dropped field. */
    public boolean isIn(LiveFragment live) {
        FragmentFiles files = live.fragment().files();
        List<Integer> columns =
                files.valueFiles().flatMap(file -> file.fields().stream()).toList();
        Stream<Integer> mentioned = Stream.of(
                        columns.stream(),
                        live.certificate().stream().flatMap(certificate -> certificate.fields().stream()),
                        layout.spec(live.placement().specId()).fields().stream().map(PartitionField::sourceId),
                        files.data().stream()
                                .flatMap(file -> Stream.ofNullable(file.imported()))
                                .flatMap(mapping -> mappedIds(mapping.names())))
                .flatMap(ids -> ids);
        return !files.deletions().isEmpty()
                || Set.copyOf(columns).size() < columns.size()
                || mentioned.anyMatch(this::isDropped);
    }

    /** Metadata lists only top-level columns, so whether these files hold a dropped struct member is in their footers. */
    public Stream<DataFile> undecided(LiveFragment live, IdCounters counters) {
        if (fieldIds.size() == counters.lastFieldId()) {
            return Stream.empty();
        }
        return live.fragment()
                .files()
                .valueFiles()
                .filter(file -> file.imported() == null
                        && file.fields().stream()
                                .flatMap(id -> layout.schema().find(id).stream())
                                .flatMap(Field::tree)
                                .anyMatch(field -> field.type().kind() == Type.Kind.STRUCT));
    }

    public boolean isDropped(int fieldId) {
        return !MetadataField.isReserved(fieldId) && !fieldIds.contains(fieldId);
    }

    /** Whether a marker or an empty entry has a partition value or a time that no fragment accounts for. */
    public static boolean isInMarkers(FragmentListing listing) {
        Map<FragmentPlacement, FragmentPlacement> occupied =
                FragmentPlacement.byPartition(listing.fragments().stream().map(LiveFragment::placement));
        return listing.empties().stream()
                .map(EmptyPartitionRecord::placement)
                .anyMatch(marker -> !marker.equals(occupied.get(marker.partitionOnly())));
    }

    private static Stream<Integer> mappedIds(List<ImportMapping.Name> names) {
        return names.stream().flatMap(name -> Stream.concat(Stream.of(name.id()), mappedIds(name.children())));
    }
}
