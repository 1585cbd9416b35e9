package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.types.Field;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The columns that place a row. When one changes in value, the row leaves its fragment. */
public final class PlacementColumns {
    private PlacementColumns() {}

    /** Their ordinals, for fragments of any of these specs. */
    public static BitSet of(TableStructure layout, List<PartitionSpec> specs) {
        Set<Integer> ids = new HashSet<>(layout.timeColumns().fieldIds());
        ids.addAll(layout.sortOrder().fields());
        specs.forEach(spec -> spec.fields().forEach(field -> ids.add(field.sourceId())));
        List<Field> columns = layout.schema().fields();
        BitSet ordinals = new BitSet();
        IntStream.range(0, columns.size())
                .filter(i -> ids.contains(columns.get(i).id()))
                .forEach(ordinals::set);
        return ordinals;
    }
}
