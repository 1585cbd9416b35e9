package dev.varve.internal.maintenance.verify;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.internal.commit.TestTable;
import dev.varve.internal.maintenance.TableFault;
import dev.varve.internal.metadata.ColumnStats;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.metadata.FragmentPlacement;
import dev.varve.internal.metadata.RowLineage;
import dev.varve.internal.metadata.SortCertificate;
import dev.varve.internal.metadata.TableStructure;
import dev.varve.internal.metadata.TimeRange;
import dev.varve.internal.types.Value;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowAuditTest {
    private static final TableStructure STRUCTURE = TestTable.definition().structure();

    /** Rows are (row id, created at, updated at, ts, a); the row whose id is 9 is deleted. */
    private static List<TableFault.Kind> faults(SortCertificate certificate, ColumnStats ofA, long[]... rows) {
        Fragment fragment = new Fragment(
                0,
                rows.length,
                new FragmentFiles(List.of(), List.of(), List.of()),
                new RowLineage(0, 0, 0, 0, List.of()));
        FragmentPlacement placement =
                new FragmentPlacement(0, List.of(Value.of(0)), new TimeRange(0, 99), new TimeRange(0, 0));
        RowAudit audit = new RowAudit(new FragmentClaims(
                fragment, STRUCTURE, placement, certificate, ofA == null ? Map.of() : Map.of(TestTable.A, ofA), 5, 10));
        for (long[] row : rows) {
            audit.see(
                    LongStream.of(row[0], row[1], row[2], 0, 0, row[3], row[4], 0)
                            .mapToObj(Value::of)
                            .toArray(Value[]::new),
                    row[0] != 9);
        }
        return audit.faults().stream().map(TableFault::kind).toList();
    }

    private static long[] row(long id, long ts, long a) {
        return new long[] {id, 1, 1, ts, a};
    }

    @ParameterizedTest
    @CsvSource({
        "3,7,2,true,0",
        "0,9,5,false,0",
        "2,7,2,true,1",
        "3,8,2,true,1",
        "4,9,2,false,1",
        "0,6,2,false,1",
        "3,7,3,true,1",
        "3,7,1,false,1"
    })
    void statisticsMustCoverTheLiveRowsAndIfExactEqualThem(
            long lower, long upper, long values, boolean exact, int faults) {
        assertThat(faults(
                        null,
                        new ColumnStats(Value.of(lower), Value.of(upper), values, 0, 0, exact),
                        row(0, 0, 3),
                        row(1, 0, 7),
                        row(9, 0, 100)))
                .hasSize(faults);
    }

    @Test
    void aCertificateIsAboutThePhysicalRows() {
        Function<Long, SortCertificate> upTo =
                time -> new SortCertificate(List.of(TestTable.TS), List.of(Value.of(1)), List.of(Value.of(5)), time);

        assertThat(faults(upTo.apply(5L), null, row(0, 1, 0), row(9, 5, 0))).isEmpty();
        assertThat(List.of(
                        faults(upTo.apply(5L), null, row(0, 1, 0), row(9, 6, 0), row(1, 5, 0)),
                        faults(upTo.apply(5L), null, row(0, 2, 0), row(1, 5, 0)),
                        faults(upTo.apply(5L), null, row(0, 1, 0), row(1, 4, 0)),
                        faults(upTo.apply(4L), null, row(0, 1, 0), row(1, 5, 0))))
                .containsOnly(List.of(TableFault.Kind.CERTIFICATE));
    }

    @Test
    void lineageMustBePossible() {
        assertThat(List.of(
                        faults(null, null, row(10, 0, 0)),
                        faults(null, null, new long[] {0, 2, 1, 0, 0}),
                        faults(null, null, new long[] {0, 1, 6, 0, 0})))
                .containsOnly(List.of(TableFault.Kind.LINEAGE));
    }
}
