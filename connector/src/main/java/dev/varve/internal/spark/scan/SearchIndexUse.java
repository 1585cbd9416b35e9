package dev.varve.internal.spark.scan;

import dev.varve.internal.config.SearchColumns;
import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.types.Schema;
import java.util.List;
import java.util.stream.Collectors;

/** Says for {@code EXPLAIN} which search indexes a scan uses. */
final class SearchIndexUse {
    private SearchIndexUse() {}

    /** Empty if the table has no search column. Otherwise the text begins with a comma. */
    static String describe(ScanSpec spec, List<LiveFragment> fragments) {
        Schema schema = spec.table().schema();
        String used = spec.filter()
                .leaves()
                .filter(Filter.Search.class::isInstance)
                .map(Filter.Leaf::fieldId)
                .distinct()
                .map(id -> ", search index of " + new FilterText(schema).name(id) + " in "
                        + fragments.stream()
                                .filter(live -> !live.fragment().files().lacksSearchIndex(schema, id))
                                .count()
                        + " of " + fragments.size() + " fragments")
                .collect(Collectors.joining());
        return used.isEmpty()
                        && !SearchColumns.fieldIds(spec.table().definition()).isEmpty()
                ? ", search index not used"
                : used;
    }
}
