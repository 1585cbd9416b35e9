package dev.varve.internal.data.writing;

import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.UniqueKey;
import dev.varve.internal.types.Field;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The partition, sort and time columns, which decide where a row is stored. If an update changes one of them, the row
 * moves to a new fragment. So it does if its unique key changes, which leaves only new fragments to check for repeated keys.
 */
public final class PlacementColumns {
    private PlacementColumns() {}

    /** Returns the ordinals of these columns for fragments that have any of the given specs. */
    public static BitSet of(TableStructure structure, @Nullable UniqueKey key, List<PartitionSpec> specs) {
        Set<Integer> ids = new HashSet<>(structure.timeColumns().fieldIds());
        ids.addAll(structure.sortOrder().fields());
        ids.addAll(key == null ? List.of() : key.fields());
        specs.forEach(spec -> spec.fields().forEach(field -> ids.add(field.sourceId())));
        List<Field> columns = structure.schema().fields();
        BitSet ordinals = new BitSet();
        IntStream.range(0, columns.size())
                .filter(i -> ids.contains(columns.get(i).id()))
                .forEach(ordinals::set);
        return ordinals;
    }
}
