package dev.varve.internal.metadata;

import org.roaringbitmap.RoaringBitmap;

/**
 * What one task did to one fragment.
 *
 * @param target the fragment as the statement read it
 * @param touched every row that the statement matched, even if no cell of it differed
 * @param moved the rows that are deleted here and written anew in another fragment
 */
public record RowChange(LiveFragment target, FragmentChange change, RoaringBitmap touched, RoaringBitmap moved) {
    public RowChange {
        if (target.fragment().id() != change.fragmentId()) {
            throw new IllegalArgumentException(
                    "A change to fragment " + change.fragmentId() + " names " + target + " as its target");
        }
        if (change.files().deletedRows() > touched.getLongCardinality() + moved.getLongCardinality()) {
            throw new IllegalArgumentException(
                    "A change to " + target + " deletes rows that it does not report as touched");
        }
    }
}
