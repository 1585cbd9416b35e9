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
    /** The fragments that it may return rows of, by id. */
    Map<Long, LiveFragment> fragments() {
        return scan.stream()
                .flatMap(read -> read.listing().fragments().stream())
                .collect(Collectors.toMap(fragment -> fragment.fragment().id(), fragment -> fragment));
    }

    /** The rows that could have mattered to the statement, had the table held them. Ask once the scan has run. */
    Filter rows() {
        return scan.map(read -> Filter.and(read.spec().filter(), read.lastRuntimeFilter()))
                .orElse(Filter.none());
    }
}
