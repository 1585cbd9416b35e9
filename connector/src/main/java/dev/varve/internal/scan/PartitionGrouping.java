package dev.varve.internal.scan;

import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.PartitionField;
import dev.varve.internal.metadata.PartitionSpec;
import dev.varve.internal.types.Schema;
import dev.varve.internal.types.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Groups fragments by some of their partition values, even if they were written under different partition specs. */
final class PartitionGrouping {
    private PartitionGrouping() {}

    static List<PartitionField> commonFields(ScanInput input) {
        List<PartitionSpec> specs = input.fragments().stream()
                .map(fragment -> fragment.placement().specId())
                .distinct()
                .map(input.structure()::spec)
                .toList();
        return input.structure().spec().fields().stream()
                .filter(field -> keepsEqualsTogether(input.schema(), field))
                .filter(field -> specs.stream().allMatch(spec -> position(spec, field) >= 0))
                .toList();
    }

    /** The splits for each value of the keys, in ascending order of those values. */
    static SortedMap<List<Value>, List<Split>> groups(ScanInput input, List<PartitionField> keys) {
        SortedMap<List<Value>, List<Split>> groups = new TreeMap<>(Value::compareKeys);
        for (Split split : input.splits()) {
            FragmentPlacement placement = input.fragmentOf(split).placement();
            PartitionSpec spec = input.structure().spec(placement.specId());
            List<Value> key = keys.stream()
                    .map(field -> placement.partition().get(position(spec, field)))
                    .toList();
            groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(split);
        }
        return groups;
    }

    /**
     * Whether values that are equal in SQL always have the same partition. That is not so for 0.0 and -0.0, or for
     * texts under a collation.
     */
    private static boolean keepsEqualsTogether(Schema schema, PartitionField field) {
        return schema.find(field.sourceId())
                .filter(source -> source.type().isOrdered() && !source.type().isFloating())
                .isPresent();
    }

    private static int position(PartitionSpec spec, PartitionField wanted) {
        for (int at = 0; at < spec.fields().size(); at++) {
            PartitionField field = spec.fields().get(at);
            if (field.sourceId() == wanted.sourceId()
                    && field.kind() == wanted.kind()
                    && field.buckets() == wanted.buckets()) {
                return at;
            }
        }
        return -1;
    }
}
