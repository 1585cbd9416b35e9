package dev.varve.internal.commit.conflicts;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.varve.internal.metadata.IdCounters;
import dev.varve.internal.metadata.Snapshot;
import dev.varve.internal.metadata.TableVersion;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A condition that the newest version must meet for a commit to succeed. The JSON names and members are those of
 * Iceberg's REST catalog.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(VersionPrecondition.Create.class),
    @JsonSubTypes.Type(VersionPrecondition.TableUuid.class),
    @JsonSubTypes.Type(VersionPrecondition.RefSnapshotId.class),
    @JsonSubTypes.Type(VersionPrecondition.LastAssignedFieldId.class),
    @JsonSubTypes.Type(VersionPrecondition.CurrentSchemaId.class),
    @JsonSubTypes.Type(VersionPrecondition.LastAssignedPartitionId.class),
    @JsonSubTypes.Type(VersionPrecondition.DefaultSpecId.class),
    @JsonSubTypes.Type(VersionPrecondition.DefaultSortOrderId.class)
})
public sealed interface VersionPrecondition {
    /** Whether the version meets the precondition. A null version means that the table does not exist. */
    boolean holds(@Nullable TableVersion version);

    /** Says what another commit did to violate the precondition, for the error message. */
    String violation();

    default String type() {
        return getClass().getAnnotation(JsonTypeName.class).value();
    }

    /**
     * Requires that the schema, the partitioning, the sort order and their id counters are the same as in {@code base}.
     */
    static List<VersionPrecondition> sameStructure(TableVersion base) {
        IdCounters counters = base.definition().counters();
        return List.of(
                new LastAssignedFieldId(counters.lastFieldId()),
                new CurrentSchemaId(base.structure().currentSchemaId()),
                new LastAssignedPartitionId(counters.lastPartitionFieldId()),
                new DefaultSpecId(base.structure().defaultSpecId()),
                new DefaultSortOrderId(base.structure().defaultSortOrderId()));
    }

    /**
     * Requires that a ref points to the same snapshot as in {@code base}. If {@code base} lacks the ref, it must still
     * not exist.
     */
    static VersionPrecondition sameRef(TableVersion base, String ref) {
        return new RefSnapshotId(ref, base.snapshot(ref).map(Snapshot::id).orElse(null));
    }

    @JsonTypeName("assert-create")
    record Create() implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version == null;
        }

        @Override
        public String violation() {
            return "created the table";
        }
    }

    @JsonTypeName("assert-table-uuid")
    record TableUuid(String uuid) implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version != null && version.uuid().equals(uuid);
        }

        @Override
        public String violation() {
            return "belongs to another table";
        }
    }

    /** A null id means that the ref must not exist. */
    @JsonTypeName("assert-ref-snapshot-id")
    record RefSnapshotId(
            String ref,
            @JsonProperty("snapshot-id") @Nullable Long snapshotId) implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version != null && version.snapshot(ref).map(Snapshot::id).equals(Optional.ofNullable(snapshotId));
        }

        @Override
        public String violation() {
            return (snapshotId == null ? "created '" : "moved or deleted '") + ref + "'";
        }
    }

    @JsonTypeName("assert-last-assigned-field-id")
    record LastAssignedFieldId(
            @JsonProperty("last-assigned-field-id") int id) implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version != null && version.definition().counters().lastFieldId() == id;
        }

        @Override
        public String violation() {
            return "added a column";
        }
    }

    @JsonTypeName("assert-current-schema-id")
    record CurrentSchemaId(
            @JsonProperty("current-schema-id") int id) implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version != null && version.structure().currentSchemaId() == id;
        }

        @Override
        public String violation() {
            return "changed the schema";
        }
    }

    @JsonTypeName("assert-last-assigned-partition-id")
    record LastAssignedPartitionId(
            @JsonProperty("last-assigned-partition-id") int id) implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version != null && version.definition().counters().lastPartitionFieldId() == id;
        }

        @Override
        public String violation() {
            return "added a partition field";
        }
    }

    @JsonTypeName("assert-default-spec-id")
    record DefaultSpecId(@JsonProperty("default-spec-id") int id) implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version != null && version.structure().defaultSpecId() == id;
        }

        @Override
        public String violation() {
            return "changed the partitioning";
        }
    }

    @JsonTypeName("assert-default-sort-order-id")
    record DefaultSortOrderId(
            @JsonProperty("default-sort-order-id") int id) implements VersionPrecondition {
        @Override
        public boolean holds(@Nullable TableVersion version) {
            return version != null && version.structure().defaultSortOrderId() == id;
        }

        @Override
        public String violation() {
            return "changed the sort order";
        }
    }
}
