package dev.varve.internal.spark.streaming;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.types.MetadataField;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One fragment on either side of a commit.
 *
 * @param before absent if the commit added it
 * @param after absent if the commit removed it
 */
public record FragmentBeforeAndAfter(
        @Nullable Fragment before, @Nullable Fragment after) implements Serializable {
    /** About how much reading the step takes. */
    public long bytes() {
        return requireNonNull(after == null ? before : after).files().valueBytes();
    }

    /** Whether rows may have left the table, or this fragment, or changed. */
    public boolean altersRows() {
        return before != null;
    }

    /** The positions that are live before and not after. */
    RoaringBitmap vanished(ReadContext context) {
        return RoaringBitmap.andNot(live(context, before), live(context, after));
    }

    RoaringBitmap appeared(ReadContext context) {
        return RoaringBitmap.andNot(live(context, after), live(context, before));
    }

    /** The positions that are live on both sides, at different versions. */
    RoaringBitmap updated(ReadContext context) {
        RoaringBitmap updated = new RoaringBitmap();
        if (before == null || after == null) {
            return updated;
        }
        try (OpenFragment old = new OpenFragment(context, before);
                OpenFragment now = new OpenFragment(context, after)) {
            RoaringBitmap candidates = RoaringBitmap.or(
                    coveredBy(now, after.files().minus(before.files())),
                    coveredBy(old, before.files().minus(after.files())));
            candidates.andNot(RoaringBitmap.or(old.deleted(), now.deleted()));
            FragmentRows first = new FragmentRows(old, List.of(MetadataField.UPDATED_AT_VERSION.field()));
            FragmentRows second = new FragmentRows(now, List.of(MetadataField.UPDATED_AT_VERSION.field()));
            first.select(candidates);
            second.select(candidates);
            // The two sides' batches need not end at the same rows.
            int other = 0;
            while (first.next()) {
                for (int row = 0; row < first.rows(); row++, other++) {
                    if (other == second.rows() && second.next()) {
                        other = 0;
                    }
                    if (first.column(0).getLong(row) != second.column(0).getLong(other)) {
                        updated.add(first.position(row));
                    }
                }
            }
        }
        return updated;
    }

    private static RoaringBitmap coveredBy(OpenFragment fragment, FragmentFiles files) {
        RoaringBitmap covered = RoaringBitmap.bitmapOfRange(
                0, files.data().isEmpty() ? 0 : fragment.fragment().rows());
        files.overlays().forEach(overlay -> covered.or(fragment.coverage(overlay)));
        return covered;
    }

    private static RoaringBitmap live(ReadContext context, @Nullable Fragment fragment) {
        if (fragment == null) {
            return new RoaringBitmap();
        }
        try (OpenFragment open = new OpenFragment(context, fragment)) {
            return RoaringBitmap.andNot(RoaringBitmap.bitmapOfRange(0, fragment.rows()), open.deleted());
        }
    }
}
