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

/** Finds the files and manifest entries that still store values which no query can see any more. */
public final class ErasedValues {
    private final TableStructure structure;
    private final Set<Integer> fieldIds;

    public ErasedValues(TableStructure structure) {
        this.structure = structure;
        fieldIds = structure.schema().fields().stream()
                .flatMap(Field::tree)
                .map(Field::id)
                .collect(Collectors.toSet());
    }

    /** Whether metadata shows that a fragment holds deleted rows, superseded cells, or anything of a dropped field. */
    public boolean remainIn(LiveFragment live) {
        FragmentFiles files = live.fragment().files();
        List<Integer> columns =
                files.valueFiles().flatMap(file -> file.fields().stream()).toList();
        Stream<Integer> mentioned = Stream.of(
                        columns.stream(),
                        live.certificate().stream().flatMap(certificate -> certificate.fields().stream()),
                        structure.spec(live.placement().specId()).fields().stream()
                                .map(PartitionField::sourceId),
                        files.data().stream()
                                .flatMap(file -> Stream.ofNullable(file.imported()))
                                .flatMap(mapping -> mappedIds(mapping.names())))
                .flatMap(ids -> ids);
        return !files.deletions().isEmpty()
                || Set.copyOf(columns).size() < columns.size()
                || mentioned.anyMatch(this::isDropped);
    }

    /**
     * The files whose footers must be read to learn whether they store a dropped struct member. Metadata cannot tell,
     * because it lists only top-level columns. There are none if the table never dropped a field.
     */
    public Stream<DataFile> filesWithStructs(LiveFragment live, IdCounters counters) {
        if (fieldIds.size() == counters.lastFieldId()) {
            return Stream.empty();
        }
        return live.fragment()
                .files()
                .valueFiles()
                .filter(file -> file.imported() == null
                        && file.fields().stream()
                                .flatMap(id -> structure.schema().find(id).stream())
                                .flatMap(Field::tree)
                                .anyMatch(field -> field.type().kind() == Type.Kind.STRUCT));
    }

    public boolean isDropped(int fieldId) {
        return !MetadataField.isReserved(fieldId) && !fieldIds.contains(fieldId);
    }

    /**
     * Whether a removal entry or an empty entry may reveal erased rows. It may, unless its partition and time ranges
     * are exactly those of the partition's live fragments.
     */
    public static boolean remainInRemovalEntries(FragmentListing listing) {
        Map<FragmentPlacement, FragmentPlacement> livePartitions =
                FragmentPlacement.byPartition(listing.fragments().stream().map(LiveFragment::placement));
        return listing.empties().stream()
                .map(EmptyPartitionRecord::placement)
                .anyMatch(recorded -> !recorded.equals(livePartitions.get(recorded.partitionOnly())));
    }

    private static Stream<Integer> mappedIds(List<ImportMapping.Name> names) {
        return names.stream().flatMap(name -> Stream.concat(Stream.of(name.id()), mappedIds(name.children())));
    }
}
