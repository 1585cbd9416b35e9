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
 * All that a snapshot says of one fragment, to be held against its rows.
 *
 * @param stats by field id
 * @param nextRowId no row id may reach it
 */
public record FragmentClaims(
        Fragment fragment,
        TableStructure layout,
        FragmentPlacement placement,
        @Nullable SortCertificate certificate,
        Map<Integer, ColumnStats> stats,
        long contentVersion,
        long nextRowId)
        implements Serializable {

    static FragmentClaims of(LiveFragment live, TableStructure layout, long nextRowId) {
        Map<Integer, ColumnStats> stats = new HashMap<>();
        for (Field column : layout.schema().fields()) {
            orderedLeaves(column)
                    .forEach(
                            leaf -> live.stats(column.id(), leaf.id()).ifPresent(known -> stats.put(leaf.id(), known)));
        }
        // Cut down to what is used, so that the claims of different versions are equal where they can be.
        PartitionSpec spec = layout.spec(live.placement().specId());
        TableStructure own = new TableStructure(
                List.of(layout.schema()),
                layout.currentSchemaId(),
                List.of(spec),
                spec.id(),
                List.of(),
                0,
                layout.timeColumns());
        return new FragmentClaims(
                live.fragment(),
                own,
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
