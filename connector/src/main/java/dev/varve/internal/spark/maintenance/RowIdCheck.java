package dev.varve.internal.spark.maintenance;

import dev.varve.internal.data.ReadCounts;
import dev.varve.internal.data.fragments.Batches;
import dev.varve.internal.data.fragments.ConcatenatedBatches;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.maintenance.TableFault;
import dev.varve.internal.maintenance.verify.FragmentClaims;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.scan.Split;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.MetadataField;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.roaringbitmap.RoaringBitmap;
import scala.Tuple2;

/**
 * Checks that no two live rows of a snapshot have the same id. The ids are divided into blocks that are compared
 * separately, so no machine has to hold them all.
 */
final class RowIdCheck {
    private static final int BLOCK_BITS = 20;

    private RowIdCheck() {}

    static List<TableFault> run(SparkSession spark, TableState table, long snapshot, List<FragmentClaims> fragments) {
        if (hasDisjointIdRanges(fragments.stream().map(FragmentClaims::fragment).toList())) {
            return List.of();
        }
        ReadContext context = TaskContexts.reading(spark, table);
        long repeats = Jobs.described(
                spark,
                "verify of " + table.name() + ": row ids of snapshot " + snapshot,
                () -> Jobs.spread(spark, fragments, Jobs.tasks(spark))
                        .flatMapToPair(claims -> blocks(FragmentCheck.contextFor(context, claims), claims.fragment()))
                        .reduceByKey((a, b) -> new Tuple2<>(a._1() + b._1(), RoaringBitmap.or(a._2(), b._2())))
                        .map(block -> block._2()._1() - block._2()._2().getLongCardinality())
                        .fold(0L, Long::sum));
        return repeats == 0
                ? List.of()
                : List.of(new TableFault(
                        TableFault.Kind.LINEAGE,
                        null,
                        null,
                        "In snapshot " + snapshot + ", " + repeats + " rows have the id of another row."));
    }

    /** Whether metadata alone proves the ids unique: each fragment has one consecutive range, and no two overlap. */
    private static boolean hasDisjointIdRanges(List<Fragment> fragments) {
        long next = 0;
        for (Fragment fragment : fragments.stream()
                .sorted(Comparator.comparingLong(each -> each.lineage().firstRowId()))
                .toList()) {
            if (fragment.lineage().spilled().contains(MetadataField.ROW_ID.id())
                    || fragment.lineage().firstRowId() < next) {
                return false;
            }
            next = fragment.lineage().firstRowId() + fragment.rows();
        }
        return true;
    }

    /** For each block, how many rows have an id in it, and which ids those are. */
    private static Iterator<Tuple2<Long, Tuple2<Long, RoaringBitmap>>> blocks(ReadContext context, Fragment fragment) {
        Map<Long, RoaringBitmap> ids = new HashMap<>();
        Map<Long, Long> repeats = new HashMap<>();

        try (Batches batches = ConcatenatedBatches.of(
                context, List.of(Split.whole(fragment)), List.of(MetadataField.ROW_ID.field()), new ReadCounts())) {
            while (batches.next()) {
                ColumnarBatch batch = batches.batch();
                for (int row = 0; row < batch.numRows(); row++) {
                    long id = batch.column(0).getLong(row);
                    if (!ids.computeIfAbsent(id >>> BLOCK_BITS, block -> new RoaringBitmap())
                            .checkedAdd((int) (id & ((1 << BLOCK_BITS) - 1)))) {
                        repeats.merge(id >>> BLOCK_BITS, 1L, Long::sum);
                    }
                }
            }
        }
        return ids.entrySet().stream()
                .map(block -> new Tuple2<>(
                        block.getKey(),
                        new Tuple2<>(
                                block.getValue().getLongCardinality() + repeats.getOrDefault(block.getKey(), 0L),
                                block.getValue())))
                .iterator();
    }
}
