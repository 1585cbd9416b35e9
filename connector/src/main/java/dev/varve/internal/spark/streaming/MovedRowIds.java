package dev.varve.internal.spark.streaming;

import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.spark.catalyst.JavaSerialized;
import dev.varve.internal.spark.session.Jobs;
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
 * The rows that a commit took out of one fragment and put into another, by row id.
 *
 * @param moved all of them
 * @param unchanged those that were only compacted, and so are no change at all
 */
public record MovedRowIds(Roaring64NavigableMap moved, Roaring64NavigableMap unchanged) implements Serializable {
    private interface Visitor {
        void visit(int position, long rowId, long updatedAt);
    }

    /** Row ids by the version that last changed the row. */
    private record Identities(HashMap<Long, Roaring64NavigableMap> byVersion) implements Serializable {
        Identities plus(Identities other) {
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

    /** Only a fragment with spilled row ids can share one with another, so most commits need no job to find out. */
    static MovedRowIds of(SparkSession spark, ReadContext context, List<FragmentBeforeAndAfter> steps) {
        MovedRowIds found = new MovedRowIds(new Roaring64NavigableMap(), new Roaring64NavigableMap());
        boolean spills = steps.stream()
                .filter(step -> step.before() == null || step.after() == null)
                .flatMap(step -> Stream.of(step.before(), step.after()))
                .anyMatch(fragment ->
                        fragment != null && fragment.lineage().spilled().contains(MetadataField.ROW_ID.id()));
        if (!spills || steps.stream().noneMatch(FragmentBeforeAndAfter::altersRows)) {
            return found;
        }
        List<Identities> sides = Jobs.spread(spark, steps, spark.sparkContext().defaultParallelism())
                .map(step -> new JavaSerialized<>(List.of(
                        identities(context, step.before(), step.vanished(context)),
                        identities(context, step.after(), step.appeared(context)))))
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

    /** Sorts rows that left or entered a fragment into those that did so for good, and those that moved with a change. */
    void classify(
            ReadContext context,
            Fragment fragment,
            RoaringBitmap positions,
            RoaringBitmap forGood,
            RoaringBitmap updated) {
        if (moved.isEmpty()) {
            forGood.or(positions);
            return;
        }
        visit(context, fragment, positions, (position, rowId, updatedAt) -> {
            if (!unchanged.contains(rowId)) {
                (moved.contains(rowId) ? updated : forGood).add(position);
            }
        });
    }

    private static Identities identities(ReadContext context, @Nullable Fragment fragment, RoaringBitmap positions) {
        Identities identities = new Identities(new HashMap<>());
        if (fragment != null) {
            visit(
                    context,
                    fragment,
                    positions,
                    (position, rowId, updatedAt) -> identities.at(updatedAt).addLong(rowId));
        }
        return identities;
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
