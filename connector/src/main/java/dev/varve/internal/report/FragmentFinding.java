package dev.varve.internal.report;

import dev.varve.internal.metadata.LiveFragment;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One fragment as the report sees it.
 *
 * @param event the range of its event times, in which a date covers its whole day; absent if it has none
 * @param insert the range of its insert times, likewise
 */
record FragmentFinding(
        LiveFragment live,
        @Nullable Interval event,
        @Nullable Interval insert,
        Set<FragmentTrait> traits) {
    long id() {
        return live.fragment().id();
    }

    long rows() {
        return live.fragment().liveRows();
    }

    long bytes() {
        return live.fragment().files().valueBytes();
    }

    static long count(List<FragmentFinding> findings, FragmentTrait trait) {
        return findings.stream()
                .filter(finding -> finding.traits.contains(trait))
                .count();
    }

    static long rows(List<FragmentFinding> findings) {
        return findings.stream().mapToLong(FragmentFinding::rows).sum();
    }

    static long bytes(List<FragmentFinding> findings) {
        return findings.stream().mapToLong(FragmentFinding::bytes).sum();
    }
}
