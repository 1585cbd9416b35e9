package dev.varve.internal.spark.rowlevel;

import dev.varve.internal.expressions.Filter;
import dev.varve.internal.metadata.LiveFragment;
import dev.varve.internal.spark.scan.VarveScan;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The scan that finds the rows of a row-level statement.
 *
 * @param scan empty if Spark has proved that no row of the target matters
 */
record TargetScan(Optional<VarveScan> scan) {
    /** The fragments from which the scan may return rows, by id. */
    Map<Long, LiveFragment> fragments() {
        return scan.stream()
                .flatMap(read -> read.listing().fragments().stream())
                .collect(Collectors.toMap(fragment -> fragment.fragment().id(), fragment -> fragment));
    }

    /**
     * A filter for the rows that could have affected the statement if the table had held them. Call this only after the
     * scan has run, because it includes the runtime filter.
     */
    Filter rows() {
        return scan.map(read -> Filter.and(read.spec().filter(), read.lastRuntimeFilter()))
                .orElse(Filter.none());
    }
}
