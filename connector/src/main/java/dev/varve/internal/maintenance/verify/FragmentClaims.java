package dev.varve.internal.maintenance.verify;

import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Field;
import dev.varve.internal.types.Type;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a snapshot's metadata says about one fragment. {@code verify} compares it with the rows.
 *
 * @param stats the column statistics, by field id
 * @param nextRowId every row id must be less than this
 */
public record FragmentClaims(
        Fragment fragment,
        TableStructure structure,
        FragmentPlacement placement,
        @Nullable SortCertificate certificate,
        Map<Integer, ColumnStats> stats,
        long contentVersion,
        long nextRowId)
        implements Serializable {

    static FragmentClaims of(LiveFragment live, TableStructure structure, long nextRowId) {
        Map<Integer, ColumnStats> stats = new HashMap<>();
        for (Field column : structure.schema().fields()) {
            orderedLeaves(column)
                    .forEach(
                            leaf -> live.stats(column.id(), leaf.id()).ifPresent(known -> stats.put(leaf.id(), known)));
        }
        // Keep only the schema and spec in use. The claims of different versions are then more often equal, and equal
        // claims are checked only once.
        PartitionSpec spec = structure.spec(live.placement().specId());
        TableStructure reduced = new TableStructure(
                List.of(structure.schema()),
                structure.currentSchemaId(),
                List.of(spec),
                spec.id(),
                List.of(),
                0,
                structure.timeColumns());
        return new FragmentClaims(
                live.fragment(),
                reduced,
                live.placement(),
                live.certificate().orElse(null),
                stats,
                live.contentVersion(),
                nextRowId);
    }

    /** The fields of a column that can have statistics. */
    static Stream<Field> orderedLeaves(Field field) {
        return field.type().kind() == Type.Kind.STRUCT
                ? field.type().children().stream().flatMap(FragmentClaims::orderedLeaves)
                : Stream.of(field).filter(leaf -> leaf.type().isOrdered());
    }
}
