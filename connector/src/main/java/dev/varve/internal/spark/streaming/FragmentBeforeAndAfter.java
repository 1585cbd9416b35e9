package dev.varve.internal.spark.streaming;

import static java.util.Objects.requireNonNull;

import dev.varve.internal.data.fragments.FragmentRows;
import dev.varve.internal.data.fragments.OpenFragment;
import dev.varve.internal.data.fragments.ReadContext;
import dev.varve.internal.metadata.DeletionFile;
import dev.varve.internal.metadata.Fragment;
import dev.varve.internal.metadata.FragmentFiles;
import dev.varve.internal.types.MetadataField;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * One fragment as it was before a commit and as it is afterwards.
 *
 * @param before absent if the commit added it
 * @param after absent if the commit removed it
 */
public record FragmentBeforeAndAfter(
        @Nullable Fragment before, @Nullable Fragment after) implements Serializable {
    /** An estimate of the bytes that reading this fragment's changes takes. */
    public long bytes() {
        return requireNonNull(after == null ? before : after).files().valueBytes();
    }

    /** Whether the commit may have deleted, updated or moved rows, as opposed to only adding them. */
    public boolean altersRows() {
        return before != null;
    }

    /** The positions that are live before and not after. */
    RoaringBitmap removedPositions(ReadContext context) {
        return liveOnlyIn(context, before, after);
    }

    RoaringBitmap addedPositions(ReadContext context) {
        return liveOnlyIn(context, after, before);
    }

    /** The positions that are live both before and after, and whose {@code _updated_at_version} differs. */
    RoaringBitmap updatedPositions(ReadContext context) {
        RoaringBitmap updated = new RoaringBitmap();
        if (before == null || after == null) {
            return updated;
        }
        try (OpenFragment old = new OpenFragment(context, before);
                OpenFragment now = new OpenFragment(context, after)) {
            RoaringBitmap candidates = RoaringBitmap.or(
                    coveredBy(now, after.files().minus(before.files())),
                    coveredBy(old, before.files().minus(after.files())));
            if (candidates.isEmpty()) {
                return updated;
            }
            candidates.andNot(RoaringBitmap.or(old.deleted(), now.deleted()));
            FragmentRows oldRows = new FragmentRows(old, List.of(MetadataField.UPDATED_AT_VERSION.field()));
            FragmentRows newRows = new FragmentRows(now, List.of(MetadataField.UPDATED_AT_VERSION.field()));
            oldRows.select(candidates);
            newRows.select(candidates);
            // The two sides' batches need not end at the same rows.
            int newRow = 0;
            while (oldRows.next()) {
                for (int row = 0; row < oldRows.rows(); row++, newRow++) {
                    if (newRow == newRows.rows() && newRows.next()) {
                        newRow = 0;
                    }
                    if (oldRows.column(0).getLong(row) != newRows.column(0).getLong(newRow)) {
                        updated.add(oldRows.position(row));
                    }
                }
            }
        }
        return updated;
    }

    private static RoaringBitmap coveredBy(OpenFragment fragment, FragmentFiles files) {
        RoaringBitmap covered = RoaringBitmap.bitmapOfRange(
                0, files.data().isEmpty() ? 0 : fragment.fragment().rows());
        fragment.ahead().coverage(files.overlays());
        files.overlays().forEach(overlay -> covered.or(fragment.coverage(overlay)));
        return covered;
    }

    static Fragment withDeletions(Fragment fragment, List<DeletionFile> deletions) {
        return fragment.with(
                new FragmentFiles(fragment.files().data(), fragment.files().overlays(), deletions));
    }

    /**
     * The positions that are live in one state of the fragment and not in the other. No two deletion files of a state
     * share a position, so the files that both states have cannot affect the result and are not read.
     */
    private static RoaringBitmap liveOnlyIn(ReadContext context, @Nullable Fragment state, @Nullable Fragment other) {
        if (state == null) {
            return new RoaringBitmap();
        } else if (other == null) {
            return RoaringBitmap.flip(deleted(context, state, state.files()), 0L, state.rows());
        }
        RoaringBitmap deletedInOther = deleted(context, other, other.files().minus(state.files()));
        return deletedInOther.isEmpty()
                ? deletedInOther
                : RoaringBitmap.andNot(
                        deletedInOther, deleted(context, state, state.files().minus(other.files())));
    }

    private static RoaringBitmap deleted(ReadContext context, Fragment fragment, FragmentFiles files) {
        try (OpenFragment open = new OpenFragment(context, withDeletions(fragment, files.deletions()))) {
            return open.deleted();
        }
    }
}
