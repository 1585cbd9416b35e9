package dev.varve.internal.spark.streaming;

import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.spark.session.TaskContexts;
import dev.varve.internal.table.TableState;
import dev.varve.internal.types.MetadataField;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The ids of the rows that a commit removed from one fragment and added to another. Without them, the change feed would
 * show each such row as a delete and an insert.
 *
 * <p>A row keeps its id when it moves. If it also keeps its {@code _updated_at_version}, a compaction copied it and the
 * feed shows nothing. Otherwise the feed shows an update.
 *
 * @param moved the ids of all such rows
 * @param unchanged the ids of those that kept their {@code _updated_at_version}
 */
public record MovedRowIds(Roaring64NavigableMap moved, Roaring64NavigableMap unchanged) implements Serializable {
    private interface Visitor {
        void visit(int position, long rowId, long updatedAt);
    }

    /** Row ids by the version that last changed the row. */
    private record RowIdsByVersion(HashMap<Long, Roaring64NavigableMap> byVersion) implements Serializable {
        RowIdsByVersion plus(RowIdsByVersion other) {
            other.byVersion.forEach((version, ids) -> at(version).or(ids));
            return this;
        }

        Roaring64NavigableMap at(long version) {
            return byVersion.computeIfAbsent(version, unused -> new Roaring64NavigableMap());
        }

        Roaring64NavigableMap all() {
            Roaring64NavigableMap all = new Roaring64NavigableMap();
            byVersion.values().forEach(all::or);
            return all;
        }
    }

    /**
     * Finds the moved rows with a Spark job, if there can be any. A row keeps its id in another fragment only if that
     * fragment stores ("spills") row ids in a column. So no job is needed unless the commit added or removed such a
     * fragment, and also changed or removed an existing one.
     */
    static MovedRowIds of(SparkSession spark, TableState table, List<FragmentBeforeAndAfter> fragments) {
        MovedRowIds found = new MovedRowIds(new Roaring64NavigableMap(), new Roaring64NavigableMap());
        boolean storesRowIds = fragments.stream()
                .filter(changed -> changed.before() == null || changed.after() == null)
                .flatMap(changed -> Stream.of(changed.before(), changed.after()))
                .anyMatch(fragment ->
                        fragment != null && fragment.lineage().spilled().contains(MetadataField.ROW_ID.id()));
        if (!storesRowIds || fragments.stream().noneMatch(FragmentBeforeAndAfter::altersRows)) {
            return found;
        }
        ReadContext context = TaskContexts.reading(spark, table);
        // Element 0 has the rows that left a fragment, and element 1 the rows that entered one.
        List<RowIdsByVersion> sides = Jobs.spread(
                        spark, fragments, spark.sparkContext().defaultParallelism())
                .map(changed -> new JavaSerialized<>(List.of(
                        readRowIds(context, changed.before(), changed.removedPositions(context)),
                        readRowIds(context, changed.after(), changed.addedPositions(context)))))
                .reduce((a, b) -> new JavaSerialized<>(List.of(
                        a.get().get(0).plus(b.get().get(0)),
                        a.get().get(1).plus(b.get().get(1)))))
                .get();
        found.moved.or(sides.get(0).all());
        found.moved.and(sides.get(1).all());
        sides.get(0).byVersion().forEach((version, ids) -> {
            ids.and(sides.get(1).at(version));
            found.unchanged.or(ids);
        });
        return found;
    }

    /**
     * Classifies {@code positions}, which are rows that left or entered a fragment. A row that did not move is added to
     * {@code deletedOrInserted}. A row that moved and changed is added to {@code updated}. A row that moved unchanged
     * is added to neither.
     */
    void classify(
            ReadContext context,
            Fragment fragment,
            RoaringBitmap positions,
            RoaringBitmap deletedOrInserted,
            RoaringBitmap updated) {
        // Several threads classify at once. The map's isEmpty() fills a cache without a lock, and its iterator does
        // not.
        if (!moved.getLongIterator().hasNext()) {
            deletedOrInserted.or(positions);
            return;
        }
        visit(context, fragment, positions, (position, rowId, updatedAt) -> {
            if (!unchanged.contains(rowId)) {
                (moved.contains(rowId) ? updated : deletedOrInserted).add(position);
            }
        });
    }

    private static RowIdsByVersion readRowIds(
            ReadContext context, @Nullable Fragment fragment, RoaringBitmap positions) {
        RowIdsByVersion rowIds = new RowIdsByVersion(new HashMap<>());
        if (fragment != null) {
            visit(
                    context,
                    fragment,
                    positions,
                    (position, rowId, updatedAt) -> rowIds.at(updatedAt).addLong(rowId));
        }
        return rowIds;
    }

    private static void visit(ReadContext context, Fragment fragment, RoaringBitmap positions, Visitor visitor) {
        try (OpenFragment open = new OpenFragment(context, fragment)) {
            FragmentRows rows = new FragmentRows(
                    open, List.of(MetadataField.ROW_ID.field(), MetadataField.UPDATED_AT_VERSION.field()));
            rows.select(positions);
            while (rows.next()) {
                for (int row = 0; row < rows.rows(); row++) {
                    visitor.visit(
                            rows.position(row),
                            rows.column(0).getLong(row),
                            rows.column(1).getLong(row));
                }
            }
        }
    }
}
