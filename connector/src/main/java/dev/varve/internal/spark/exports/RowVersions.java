package dev.varve.internal.spark.exports;

import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.spark.session.Jobs;
import dev.varve.internal.types.MetadataField;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * The {@code _updated_at_version} of some rows of a fragment. A row's position and that version together determine its
 * values, on every branch and across folds and rollbacks.
 */
record RowVersions(Map<Long, RoaringBitmap> positionsByVersion) {
    static RowVersions of(OpenFragment fragment, RoaringBitmap positions) {
        Map<Long, RoaringBitmap> found = new HashMap<>();
        FragmentRows rows = new FragmentRows(fragment, List.of(MetadataField.UPDATED_AT_VERSION.field()));
        rows.select(positions.clone());
        while (rows.next()) {
            Jobs.stopIfKilled();
            for (int row = 0; row < rows.rows(); row++) {
                found.computeIfAbsent(rows.column(0).getLong(row), version -> new RoaringBitmap())
                        .add(rows.position(row));
            }
        }
        return new RowVersions(found);
    }

    boolean has(int position, long version) {
        RoaringBitmap positions = positionsByVersion.get(version);
        return positions != null && positions.contains(position);
    }

    /** The positions of the rows that no later version has updated. */
    RoaringBitmap unchangedSince(long version) {
        return RoaringBitmap.or(positionsByVersion.entrySet().stream()
                .filter(entry -> entry.getKey() <= version)
                .map(Map.Entry::getValue)
                .iterator());
    }
}
